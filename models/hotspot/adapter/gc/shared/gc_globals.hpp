#pragma once

#include "runtime/globals.hpp"
