#pragma once

#include <cstddef>

// Counts and fails the calling thread's uses of operator new. Link the CMake target fencepost::allocations, which
// replaces the global operators with ones over malloc, so the sanitizers still see every block.
namespace fencepost::testing {

// Counts from its construction.
class AllocationCounter {
 public:
  AllocationCounter() noexcept;
  [[nodiscard]] std::size_t allocations() const noexcept;
  [[nodiscard]] std::size_t frees() const noexcept;
  [[nodiscard]] std::size_t bytes() const noexcept;  // Asked for, whether or not since freed.

 private:
  std::size_t allocations_;
  std::size_t frees_;
  std::size_t bytes_;
};

// While it lives, `successes` more allocations succeed, and all after them throw std::bad_alloc.
class FailingAllocations {
 public:
  explicit FailingAllocations(std::size_t successes = 0) noexcept;
  FailingAllocations(const FailingAllocations&) = delete;
  FailingAllocations& operator=(const FailingAllocations&) = delete;
  ~FailingAllocations();

 private:
  std::size_t outer_limit_;
};

}  // namespace fencepost::testing
