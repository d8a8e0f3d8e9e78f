// The proof that code runs with every mutator stopped.
#pragma once

namespace fencepost {

class Safepoint;

// Proof that every mutator is stopped. A function that needs this takes a `const AtSafepoint&`; the only source of one
// is `Safepoint::run`, which lends it to its operation. The operation may lend it on to the workers that it waits for.
class AtSafepoint {
 public:
  AtSafepoint(const AtSafepoint&) = delete;
  AtSafepoint& operator=(const AtSafepoint&) = delete;

  // A process can hold several collectors, and a pause of one stops nothing of another.
  [[nodiscard]] bool is_of(const Safepoint& safepoint) const noexcept { return &safepoint_ == &safepoint; }

 private:
  friend class Safepoint;
  explicit AtSafepoint(const Safepoint& safepoint) noexcept : safepoint_(safepoint) {}

  const Safepoint& safepoint_;
};

}  // namespace fencepost
