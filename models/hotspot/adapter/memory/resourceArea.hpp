#pragma once

#include "memory/allocation.hpp"
