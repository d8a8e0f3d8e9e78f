// Where each thread's memory lies. Addresses depend on the thread's id alone, so they repeat in every execution.
#pragma once

#include <cstddef>
#include <cstdint>

#include "models/checker/abi/hooks.hpp"

namespace fencepost::checker {

using Address = std::uintptr_t;

/// A pointer may carry a tag in the others.
inline constexpr Address kPointerBits = (Address{1} << 48U) - 1;

template <class T>
Address address_of(const volatile T* pointer) {
  return reinterpret_cast<Address>(pointer);
}

template <class T = std::byte>
T* pointer_to(Address address) {
  return reinterpret_cast<T*>(address);
}

struct Range {
  Address begin = 0;
  Address end = 0;

  [[nodiscard]] constexpr bool contains(Address address) const { return address - begin < end - begin; }
  [[nodiscard]] constexpr std::size_t size() const { return end - begin; }
};

namespace layout {

inline constexpr Address kMegabyte = Address{1} << 20U;
inline constexpr Address kRegionSize = 1024 * kMegabyte;
inline constexpr Range kAll{kThreadsMemory, kThreadsMemory + kMaxThreads* kRegionSize};
static_assert(kAll.end <= 2 * kThreadsMemory);

constexpr Address region(ThreadId thread) { return kAll.begin + thread * kRegionSize; }
constexpr ThreadId owner(Address address) { return static_cast<ThreadId>((address - kAll.begin) / kRegionSize); }

/// Spreads the threads' hottest memory over the cache's sets.
constexpr Address stagger(ThreadId thread) { return Address{thread} * 1344; }

inline constexpr Address kUsualStackSize = 8 * kMegabyte;

/// The most that a stack may be. What lies below the size that its thread was given is protected, and so faults.
constexpr Range stack(ThreadId thread) {
  return {region(thread) + kMegabyte, region(thread) + 72 * kMegabyte + stagger(thread)};
}
constexpr Range thread_locals(ThreadId thread) {
  return {region(thread) + 73 * kMegabyte, region(thread) + 104 * kMegabyte + stagger(thread)};
}
inline constexpr Address kHeapOffset = 128 * kMegabyte;
constexpr Range heap(ThreadId thread) {
  return {region(thread) + kHeapOffset + stagger(thread) + 64, region(thread) + kRegionSize};
}
constexpr bool is_in_a_heap(Address address) { return kAll.contains(address) && address % kRegionSize >= kHeapOffset; }

}  // namespace layout
}  // namespace fencepost::checker
