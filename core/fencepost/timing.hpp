// Phase times, GC logs and JFR recordings: see docs/logs.md.
#pragma once

#include <fencepost/timing/jfr_sink.hpp>
#include <fencepost/timing/log_sink.hpp>
#include <fencepost/timing/reference_times.hpp>
#include <fencepost/timing/timed_phase.hpp>
