// Watches one execution closely, to explain it or to compare it with another.
#pragma once

#include "models/checker/abi/trace.hpp"
#include "models/checker/runtime/execution/shadow.hpp"

namespace fencepost::checker {

struct Thread;

class Observer {
 public:
  virtual ~Observer() = default;
  /// The thread has proposed its next action.
  virtual void arrived(Thread& thread) = 0;
  virtual void accessed(Thread& thread, Address address, std::size_t size, AccessType type) = 0;
  virtual void allocated(Address block) = 0;
  /// Something that is no event, but that a reader of the trace needs to know.
  virtual void noted(Operation operation, Address address, std::size_t size) = 0;
  /// In nanoseconds: how long the run has taken, and what the clock shows.
  virtual void read_clock(std::int64_t elapsed, std::int64_t shown) = 0;
};

}  // namespace fencepost::checker
