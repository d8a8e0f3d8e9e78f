// POSIX semaphores, and std::counting_semaphore by the standard's wording. The word is the number of permits.
#include <semaphore.h>

#include <algorithm>

#include "models/checker/abi/hooks.hpp"
#include "models/checker/runtime/library/lock_words.hpp"

namespace fencepost::checker {
namespace {

int initialize_semaphore(sem_t* semaphore, int /*shared*/, unsigned permits) {
  initialize(semaphore);
  write_memory(address_of(semaphore), sizeof(LockWord), permits);
  return 0;
}

template <bool kBlocks>
int take_permit(sem_t* semaphore) {
  return take(semaphore, {Operation::kAcquirePermit, Op::kTakePermit, 0}, kBlocks) ? 0 : EBUSY;
}

int give_permit(sem_t* semaphore) {
  give(semaphore, Kind::kUpdate, Operation::kReleasePermit, 1);
  return 0;
}

template <auto kFunction, class... Arguments>
int with_errno(Arguments... arguments) {
  const int error = kFunction(arguments...);
  if (error == 0) return 0;
  errno = error == EBUSY ? EAGAIN : error;
  return -1;
}

int count_permits(sem_t* semaphore, int* count) {
  context::propose(Kind::kLoad, Operation::kLoad).internal = true;
  const EventResult result = context::perform_at(semaphore, sizeof(LockWord));
  context::write(count, sizeof *count);
  *count = static_cast<int>(result.value);
  return 0;
}

int try_acquire(sem_t* semaphore) { return static_cast<int>(take_permit<false>(semaphore) == 0); }

int try_acquire_until(sem_t* semaphore, TimeOrigin /*origin*/, double nanoseconds) {
  if (try_acquire(semaphore) != 0) return 1;
  time_out(static_cast<Nanoseconds>(std::clamp(nanoseconds, 0.0, static_cast<double>(kLongestTime))));
  return 0;
}

void release(sem_t* semaphore, std::ptrdiff_t permits) {
  for (; permits > 0; --permits) give_permit(semaphore);
}

}  // namespace

void add_semaphores(Interceptors& table) {
  table.plain({"sem_init"}, initialize_semaphore);
  table.event({"sem_wait"}, take_permit<true>);
  table.event({"sem_trywait"}, with_errno<take_permit<false>, sem_t*>);
  table.event({"sem_timedwait"}, with_errno<attempt_until<take_permit<false>, sem_t>, sem_t*, const timespec*>);
  table.event({"sem_clockwait"},
              with_errno<attempt_on_clock<take_permit<false>, sem_t>, sem_t*, clockid_t, const timespec*>);
  table.event({"sem_post"}, give_permit);
  table.event({"sem_getvalue"}, count_permits);

  table.event({"__fencepost_semaphore_acquire"}, take_permit<true>);
  table.event({"__fencepost_semaphore_try_acquire"}, try_acquire);
  table.event({"__fencepost_semaphore_try_acquire_until"}, try_acquire_until);
  table.event({"__fencepost_semaphore_release"}, release);
}

}  // namespace fencepost::checker
