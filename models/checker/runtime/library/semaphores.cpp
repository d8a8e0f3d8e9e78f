// POSIX semaphores, and std::counting_semaphore. The word is the number of permits.
#include <semaphore.h>

#include <algorithm>
#include <climits>

#include "models/checker/abi/hooks.hpp"
#include "models/checker/runtime/library/lock_words.hpp"
#include "models/checker/runtime/library/waits.hpp"
#include "models/checker/runtime/marks/calls.hpp"

namespace fencepost::checker {
namespace {

constexpr std::string_view kSemaphore = "a semaphore";

int take_permit(void* semaphore, Patience patience) {
  return take(semaphore, {Operation::kAcquirePermit, Op::kTakePermit, 0}, patience);
}

// Returns how many there were.
LockWord give_permit(void* semaphore) { return give(semaphore, Kind::kUpdate, Operation::kReleasePermit, 1); }

// POSIX's.

template <auto kFunction, class... Arguments>
int with_errno(Arguments... arguments) {
  const int error = kFunction(arguments...);
  if (error == 0) return 0;
  errno = error == EBUSY ? EAGAIN : error;
  return -1;
}

int initialize_semaphore(sem_t* semaphore, int /*shared*/, unsigned permits) {
  if (permits > SEM_VALUE_MAX) return EINVAL;
  sem_t initial{};
  write_memory(address_of(&initial), sizeof(LockWord), permits);
  return begin_life(semaphore, initial, kSemaphore);
}

int destroy_semaphore(sem_t* semaphore) {
  require_initialised(semaphore, kSemaphore);
  return end_life(semaphore, kSemaphore);
}

int take_posix_permit(void* semaphore, Patience patience) {
  require_initialised(semaphore, kSemaphore);
  return take_permit(semaphore, patience);
}

int post(sem_t* semaphore) {
  require_initialised(semaphore, kSemaphore);
  if (give_permit(semaphore) == SEM_VALUE_MAX) context::unmodelled("a semaphore that overflows");
  return 0;
}

int count_permits(sem_t* semaphore, int* count) {
  require_initialised(semaphore, kSemaphore);
  context::propose(Kind::kLoad, Operation::kLoad).internal = true;
  const EventResult result = context::perform_at(semaphore, sizeof(LockWord));
  context::write(count, sizeof *count);
  *count = static_cast<int>(result.value);
  return 0;
}

// C++'s.

int try_acquire(void* semaphore) { return static_cast<int>(take_permit(semaphore, Patience::kNone) == 0); }

int try_acquire_until(void* semaphore, TimeOrigin origin, std::uint64_t seconds, std::uint64_t nanoseconds) {
  const Marked whole = take_argument(2, seconds);
  const Marked fraction = take_argument(3, nanoseconds);
  const bool is_length = origin == TimeOrigin::kNow;
  const std::optional<Deadline> deadline =
      is_length ? deadline_after(whole, fraction) : deadline_at(static_cast<clockid_t>(origin), whole, fraction);
  if (take_permit(semaphore, deadline || is_length ? Patience::kTimed : Patience::kEndless) == 0) return 1;
  time_out(deadline);
  return 0;
}

// GCC bug 104928: the thread sleeps on the count that it saw before it tried, and so on a permit that has been taken
// and given back meanwhile. The real code tries several times, each of which can fail as this one does. Its
// operand is unused, and shows a loop what was seen: see context::hidden_state.
void acquire(void* semaphore, SemaphoreCode code) {
  if (code == SemaphoreCode::kAsStandard || !context::takes_revised_steps()) {
    take_permit(semaphore, Patience::kEndless);
    return;
  }
  for (;;) {
    context::propose(Kind::kLoad, Operation::kLoad).internal = true;
    const auto seen = static_cast<LockWord>(context::perform_at(semaphore, sizeof(LockWord)).value);
    if (take(semaphore, {Operation::kAcquirePermit, Op::kTakePermit, seen}, Patience::kNone) == 0) return;
    wait_on_futex(semaphore, seen, std::nullopt, false);
  }
}

void release(void* semaphore, std::ptrdiff_t permits, std::ptrdiff_t most, SemaphoreCode code) {
  if (permits < 0) context::fail(FaultKind::kCrash, "a semaphore is released a negative number of times");
  bool was_empty = false;
  for (; permits > 0; --permits) {
    const LockWord before = give_permit(semaphore);
    if (before >= most) context::fail(FaultKind::kCrash, "a semaphore is released past its max()");
    was_empty |= before == 0;
  }
  if (code == SemaphoreCode::kSleepsOnOldCount && was_empty && context::takes_revised_steps())
    notify_waiters(semaphore, true);
}

}  // namespace

void add_semaphores(Interceptors& table) {
  table.plain({"sem_init"}, with_errno<initialize_semaphore, sem_t*, int, unsigned>);
  table.plain({"sem_destroy"}, destroy_semaphore);
  table.event({"sem_wait"}, attempt<take_posix_permit, Patience::kEndless>);
  table.event({"sem_trywait"}, with_errno<attempt<take_posix_permit, Patience::kNone>, void*>);
  table.event({"sem_timedwait"}, with_errno<attempt_until<take_posix_permit>, void*, const timespec*>);
  table.event({"sem_clockwait"}, with_errno<attempt_on_clock<take_posix_permit>, void*, clockid_t, const timespec*>);
  table.event({"sem_post"}, post);
  table.event({"sem_getvalue"}, count_permits);

  table.event({"__fencepost_semaphore_acquire"}, acquire);
  table.event({"__fencepost_semaphore_try_acquire"}, try_acquire);
  table.marked({"__fencepost_semaphore_try_acquire_until"}, try_acquire_until);
  table.event({"__fencepost_semaphore_release"}, release);
}

}  // namespace fencepost::checker
