// The vocabulary of the id table: ids, sizes and the one failure of its own.
#pragma once

#include <cstdint>
#include <stdexcept>

namespace fencepost {

// A handle to a method, as HotSpot's jmethodID. Any 64 bits may be cast to it; kNone is never handed out.
enum class MethodId : std::uint64_t { kNone = 0 };
static_assert(sizeof(MethodId) == sizeof(void*), "method ids need a 64-bit target");

// A table's sizes. The first three count slots, and are powers of two in rising order.
struct MethodIdSizes {
  std::uint32_t first_block = 8;                // A loader's first block. One slot of every block is its header.
  std::uint32_t largest_block = 1024;           // A loader's blocks double up to this.
  std::uint32_t segment = 1U << 12;             // What the table asks of the allocator at a time.
  std::uint32_t segments = 1U << 14;            // The most segments that the table will hold.
  std::uint32_t generations = (1U << 18) - 1U;  // How many ids a slot hands out before it is retired.
  std::uint32_t thread_run = 32;                // A thread keeps a free run to itself if it is at least this long.
};

// Every slot that the table may hold is in use, kept by another loader, or retired.
class OutOfMethodIds : public std::length_error {
 public:
  OutOfMethodIds() : std::length_error("out of method ids: unload a loader, or raise MethodIdSizes::segments") {}
};

}  // namespace fencepost
