// Safepoints, their mutators and workers: see docs/collector.md.
#pragma once

#include <fencepost/sync/safepoint.hpp>
#include <fencepost/sync/suspendible_set.hpp>
#include <fencepost/sync/worker_pool.hpp>
