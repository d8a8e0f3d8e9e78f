#pragma once

#include "runtime/thread.hpp"
