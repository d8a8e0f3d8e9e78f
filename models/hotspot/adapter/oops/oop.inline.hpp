#pragma once

#include "oops/oopsHierarchy.hpp"
