// The steps of a wait, and with them atomic::wait, latches and futures, by the standard's rules and not by their code.
#include "models/checker/runtime/library/waits.hpp"

#include "models/checker/abi/hooks.hpp"
#include "models/checker/runtime/library/atomics.hpp"
#include "models/checker/runtime/library/deadlines.hpp"
#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/marks/calls.hpp"

namespace fencepost::checker {
namespace {

template <bool kAll>
void notify(const void* object) {
  notify_waiters(object, kAll);
}

// Waking would only make the thread read again, and the search already lets that read see each later write.
void wait_on_atomic(const void* object, std::size_t size, Halves old, int order, const Halves* compared) {
  for (;;) {
    const auto [seen, mark] = atomic_load(object, checked_atomic_size(size), to_order(order));
    require_initialised_bits(mark, compared->joined(), "a wait");
    if (context::terms().varies(mark)) context::unmodelled("a wait on an atomic object that depends on the time");
    if (((seen ^ old.joined()) & compared->joined()) != 0) return context::note_comparison(seen, old.joined());
    begin_wait(object, {.on_change = true});
    context::set_wake_is_needless(true);
    end_wait(object, std::nullopt);
  }
}

// libstdc++'s futures and latches notify correctly, so they are left to spin, and a spin is a blocked read. From
// version 16 on, a latch waits through the first of these, whose result here says that the caller must read the value
// again.
Halves wait_in_latch() {
  context::note_library_wait();
  return {};
}

template <clockid_t kClock>
bool wait_in_future(void* /*base*/, unsigned* /*word*/, unsigned /*value*/, bool timed, std::uint64_t seconds,
                    std::uint64_t nanoseconds) {
  const Marked whole = take_argument(4, seconds);
  const Marked fraction = take_argument(5, nanoseconds);
  take_all_arguments();
  const std::optional<Deadline> deadline = timed ? deadline_at(kClock, whole, fraction) : std::nullopt;
  if (deadline) {
    context::note_for_trace(Operation::kTimeout);
    time_out(deadline);
  } else {
    context::note_library_wait();
  }
  return !deadline;
}

}  // namespace

void begin_wait(const void* object, const Action& how) {
  context::note_waiter(object);
  Action& action = context::propose(Kind::kWait, Operation::kWait);
  action.operand = how.operand;
  action.timed = how.timed;
  action.on_change = how.on_change;
  action.shared = how.shared;
  action.may_take_notify = how.may_take_notify;
  context::perform_at(object, 0);
}

bool end_wait(const void* object, const std::optional<Deadline>& deadline) {
  context::propose(Kind::kWake, Operation::kWake).timed = deadline.has_value();
  const std::uint8_t variant = context::perform_at(object, 0).variant;
  context::set_wake_is_needless(false);
  if (deadline) {
    const bool timed_out = variant == kTimedOut || has_passed(*deadline);
    if (timed_out) time_out(deadline);
    return timed_out;
  }
  if (variant == kStaysAsleep) {
    context::propose(Kind::kSleep, Operation::kWait);
    context::perform();
  }
  return false;
}

void notify_waiters(const void* object, bool all, bool shared) {
  Action& action = context::propose(Kind::kNotify, all ? Operation::kNotifyAll : Operation::kNotifyOne);
  action.all = all;
  action.shared = shared;
  context::perform_at(object, 0);
}

void add_waits(Interceptors& table) {
  table.event({"__fencepost_atomic_wait"}, wait_on_atomic);
  table.event({"__fencepost_notify_one"}, notify<false>);
  table.event({"__fencepost_notify_all"}, notify<true>);
  table.plain({"__fencepost_wait_in_library"}, context::note_library_wait);
  table.plain({"_ZNSt8__detail11__wait_implEPKvRNS_16__wait_args_baseE"}, wait_in_latch);
  table.plain({"_ZNSt8__detail11__wait_args19_M_setup_proxy_waitEPKv"}, just_return<0>);

  table.marked(
      {"_ZNSt28__atomic_futex_unsigned_base19_M_futex_wait_untilEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_"
       "ILl1ELl1000000000EEEE"},
      wait_in_future<CLOCK_REALTIME>);
  table.marked({"_ZNSt28__atomic_futex_unsigned_base26_M_futex_wait_until_"
                "steadyEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_"
                "IlS3_ILl1ELl1000000000EEEE"},
               wait_in_future<CLOCK_MONOTONIC>);
  table.plain({"_ZNSt28__atomic_futex_unsigned_base19_M_futex_notify_allEPj"}, just_return<0>);
}

}  // namespace fencepost::checker
