// The collector, and the interface of its heap: see docs/collector.md.
#pragma once

#include <fencepost/collector/collector.hpp>
