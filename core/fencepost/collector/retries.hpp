// The allocations that wait to be tried again in a pause, where no other thread can take the space first.
#pragma once

#include <exception>
#include <functional>
#include <list>

#include <fencepost/sync/at_safepoint.hpp>
#include <fencepost/sync/role.hpp>

namespace fencepost::detail {

// It lives on the stack of a thread that waits for it to be answered.
struct Retry {
  std::function<bool()> attempt;
  Role* role = nullptr;  // That thread's part in the collector's safepoints, if it has one.
  std::exception_ptr error{};
  bool answered = false;  // Under the lock of the requests.
};

using RetryList = std::list<Retry*>;

// The control thread's queue. Every degenerated or full pause decides at least the first in it, so none starves.
class Retries {
 public:
  // Tries each in turn. A failure is final only after a full collection, and only if no other has had any of the space.
  // Returns false if the first needs a full collection. After true nothing may move, as callers hold what they got.
  bool run(const AtSafepoint&, bool after_full_collection) noexcept {
    bool space_was_taken = false;
    for (auto next = waiting.begin(); next != waiting.end();) {
      const auto current = next++;
      Retry& retry = **current;
      if (takes_space(retry)) {
        space_was_taken = true;
      } else if (space_was_taken) {
        continue;
      } else if (!after_full_collection) {
        return false;
      }
      if (retry.role != nullptr) retry.role->admit();
      decided.splice(decided.end(), waiting, current);
    }
    return true;
  }

  RetryList waiting;
  RetryList decided;

 private:
  // An attempt that throws may have taken some.
  static bool takes_space(Retry& retry) noexcept {
    try {
      return retry.attempt();
    } catch (...) {
      retry.error = std::current_exception();
      return true;
    }
  }
};

}  // namespace fencepost::detail
