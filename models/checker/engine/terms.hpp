// The words that every part of the checker shares.
#pragma once

#include <cstdint>

namespace fencepost::checker {

/// What an atomic operation of up to 16 bytes reads or writes.
__extension__ using Value = unsigned __int128;

/// A thread is named by its parent and its place among that parent's children, so its id is the same in every
/// execution.
using ThreadId = std::uint8_t;
using ThreadSet = std::uint64_t;

inline constexpr int kMaxThreads = 64;
inline constexpr int kMaxEventsPerThread = 32000;

constexpr ThreadSet only(ThreadId thread) { return ThreadSet{1} << thread; }

/// `consume` is read as `acquire`, as compilers do.
enum class Order : std::uint8_t { kRelaxed, kAcquire, kRelease, kAcqRel, kSeqCst };

constexpr bool acquires(Order order) { return order != Order::kRelaxed && order != Order::kRelease; }
constexpr bool releases(Order order) { return order != Order::kRelaxed && order != Order::kAcquire; }

enum class Model : std::uint8_t {
  kCpp20,  ///< RC11, and a search for load buffering, which RC11 leaves out.
  kRc11,
  kX86,
  kSc,
};

constexpr bool is_no_stronger(Order order, Order than) {
  return order == Order::kSeqCst ? than == Order::kSeqCst
                                 : (!acquires(order) || acquires(than)) && (!releases(order) || releases(than));
}

}  // namespace fencepost::checker
