// Buffer lists and on-stack marking: see docs/buffers.md.
#pragma once

#include <fencepost/buffers/buffer_cache.hpp>
#include <fencepost/buffers/buffer_writer.hpp>
#include <fencepost/buffers/free_list.hpp>
#include <fencepost/buffers/on_stack_marking.hpp>
#include <fencepost/buffers/retire_list.hpp>
#include <fencepost/sync/safepoint.hpp>
