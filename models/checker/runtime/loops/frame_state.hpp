// Reads a suspended thread's state from the records that instrumented code keeps on its stack: see abi/frames.hpp.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>

#include "models/checker/runtime/process/stubs.hpp"

namespace fencepost::checker {

class FrameState {
 public:
  /// `stack` is all that the thread may use, and `image` the executable's memory, where calls are described.
  FrameState(const Caller& caller, Range stack, Range image)
      : caller_(caller), live_{std::max(caller.stack_pointer, stack.begin), stack.end}, image_(image) {}

  /// Equal for threads that are in the same state. It leaves out variables in memory, which others may write.
  [[nodiscard]] std::uint64_t fingerprint() const;

  /// Whether all that is live is as it was when the thread had the same caller, and this copy of its stack's top was
  /// made. False if the caller keeps no record, since nothing is then known of its state.
  [[nodiscard]] bool is_as_in(std::span<const std::byte> old_stack) const;

  /// Whether the thread is certain to overwrite these bytes before it reads anything.
  [[nodiscard]] bool is_dead(Range bytes) const;

  /// Visits the bytes of each live value and variable. False if some frame keeps no record.
  bool for_each_live_part(const std::function<void(Range)>& visit) const;

 private:
  template <class Body>
  bool all_records(Body body) const;
  [[nodiscard]] const FrameRecord* record_at(FrameLink link, Address lowest) const;

  Caller caller_;
  Range live_;
  Range image_;
};

}  // namespace fencepost::checker
