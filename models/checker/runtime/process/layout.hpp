// Where each thread's memory lies. Addresses depend on the thread's id alone, so they repeat in every execution.
#pragma once

#include <cstddef>
#include <cstdint>

#include "models/checker/engine/terms.hpp"

namespace fencepost::checker {

using Address = std::uintptr_t;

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
inline constexpr Range kAll{Address{1} << 36U, (Address{1} << 36U) + kMaxThreads* kRegionSize};

constexpr Address region(ThreadId thread) { return kAll.begin + thread * kRegionSize; }
constexpr ThreadId owner(Address address) { return static_cast<ThreadId>((address - kAll.begin) / kRegionSize); }

/// Spreads the threads' hottest memory over the cache's sets.
constexpr Address stagger(ThreadId thread) { return Address{thread} * 1344; }

/// Left unmapped, so that a stack overflow faults.
constexpr Range guard(ThreadId thread) { return {region(thread), region(thread) + 64 * kMegabyte}; }
constexpr Range stack(ThreadId thread) {
  return {guard(thread).end, guard(thread).end + 8 * kMegabyte + stagger(thread)};
}
constexpr Range thread_locals(ThreadId thread) {
  return {guard(thread).end + 9 * kMegabyte, guard(thread).end + 40 * kMegabyte + stagger(thread)};
}
constexpr Range heap(ThreadId thread) {
  return {guard(thread).end + 64 * kMegabyte + stagger(thread), region(thread) + kRegionSize};
}

}  // namespace layout
}  // namespace fencepost::checker
