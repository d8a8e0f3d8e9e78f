// What every scenario of the id table starts with.
#pragma once

#include <atomic>
#include <cassert>
#include <cstddef>
#include <thread>

#include "models/oracles/method_ids/sizes.hpp"
#include "models/scenarios/bounds.hpp"

using namespace fencepost;
using namespace fencepost::method_ids_test;
