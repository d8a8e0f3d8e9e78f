#pragma once

#include "utilities/globalDefinitions.hpp"
