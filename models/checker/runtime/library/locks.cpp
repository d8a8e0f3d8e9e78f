// Mutexes, spin locks and reader-writer locks.
#include <threads.h>

#include <algorithm>
#include <utility>

#include "models/checker/runtime/library/lock_words.hpp"

namespace fencepost::checker {
namespace {

constexpr std::string_view kMutex = "a mutex";
constexpr std::string_view kSpinLock = "a spin lock";
constexpr std::string_view kRwlock = "a reader-writer lock";

LockWord own_mark() { return context::id() + 2U; }

// The locks that a thread holds. The list changes only after an event, so a round that is tried again leaves it alone.

auto find_held(const void* lock) {
  return std::ranges::find(context::thread_state().held_locks, lock, &HeldLock::object);
}
bool holds(const void* lock) { return find_held(lock) != context::thread_state().held_locks.end(); }

int take_lock(void* lock, const Attempt& step, Patience patience) {
  const bool is_standard = context::thread_state().standard_lock == lock;
  const int error = take(lock, step, patience);
  if (error == 0) context::thread_state().held_locks.push_back({lock, is_standard});
  return error;
}

void give_lock(void* lock, Kind kind, LockWord operand, bool of_reader = false) {
  if (!holds(lock)) {
    context::read(lock, sizeof(LockWord));
    context::fail(FaultKind::kCrash, "a thread unlocks a lock that it does not hold");
  }
  give(lock, kind, Operation::kUnlock, operand, of_reader);
  context::thread_state().held_locks.erase(find_held(lock));
}

// C++ asks more of its mutexes than POSIX does of those that they are made of.
void on_standard_lock(const void* lock, int must_not_hold) {
  if (must_not_hold != 0 && holds(lock)) {
    context::fail(FaultKind::kCrash, "a thread tries to lock a mutex that it holds already, which C++ forbids");
  }
  context::thread_state().standard_lock = lock;
}

template <class Lock>
int destroy_lock(Lock* lock, LockWord unlocked, std::string_view what) {
  require_alive(lock, what);
  if (state_of(lock) != unlocked) fail_on(lock, what, "is destroyed while it is locked");
  return end_life(lock, what);
}

// Mutexes.

int type_of(const pthread_mutex_t* mutex) { return mutex->__data.__kind & 3; }

int initialize_mutex(pthread_mutex_t* mutex, const pthread_mutexattr_t* attributes) {
  int robustness = PTHREAD_MUTEX_STALLED;
  int protocol = PTHREAD_PRIO_NONE;
  if (attributes != nullptr) {
    context::read(attributes, sizeof *attributes);
    require_initialised_bytes(attributes, sizeof *attributes, "a mutex's kind");
    pthread_mutexattr_getrobust(attributes, &robustness);
    pthread_mutexattr_getprotocol(attributes, &protocol);
  }
  if (robustness != PTHREAD_MUTEX_STALLED || protocol == PTHREAD_PRIO_PROTECT) {
    context::unmodelled("a mutex that is robust or has a priority ceiling");
  }
  pthread_mutex_t initial;
  const int error = pthread_mutex_init(&initial, attributes);
  return error != 0 ? error : begin_life(mutex, initial, kMutex);
}

int initialize_c11_mutex(pthread_mutex_t* mutex, int type) {
  pthread_mutex_t initial{};
  if ((type & mtx_recursive) != 0) initial.__data.__kind = PTHREAD_MUTEX_RECURSIVE;
  return begin_life(mutex, initial, kMutex);
}

int destroy_mutex(pthread_mutex_t* mutex) { return destroy_lock(mutex, 0, kMutex); }

unsigned& depth_of(pthread_mutex_t* mutex) {
  context::write(&mutex->__data.__count, sizeof mutex->__data.__count);
  return mutex->__data.__count;
}

int take_mutex(void* object, Patience patience) {
  auto* const mutex = static_cast<pthread_mutex_t*>(object);
  require_original(mutex, kMutex);
  if (state_of(mutex) == own_mark()) {
    if (type_of(mutex) == PTHREAD_MUTEX_ERRORCHECK && patience != Patience::kNone) return EDEADLK;
    if (type_of(mutex) == PTHREAD_MUTEX_RECURSIVE) {
      ++depth_of(mutex);
      return 0;
    }
  }
  return take_lock(mutex, {Operation::kLock, Op::kCas, own_mark()}, patience);
}

int unlock_mutex(pthread_mutex_t* mutex) {
  require_original(mutex, kMutex);
  if (refuses_unlock(mutex)) return EPERM;
  if (type_of(mutex) == PTHREAD_MUTEX_RECURSIVE && mutex->__data.__count > 0) {
    --depth_of(mutex);
  } else {
    give_lock(mutex, Kind::kStore, 0);
  }
  return 0;
}

int try_c11_mutex(pthread_mutex_t* mutex) { return take_mutex(mutex, Patience::kNone) == 0 ? thrd_success : thrd_busy; }
int unlock_c11_mutex(pthread_mutex_t* mutex) { return unlock_mutex(mutex) == 0 ? thrd_success : thrd_error; }

// Spin locks. As with glibc on x86-64, one that is all zeros is not free.

constexpr LockWord kSpinLockIsFree = 1;

int initialize_spin_lock(LockWord* lock) { return begin_life(lock, kSpinLockIsFree, kSpinLock); }

void require_spin_lock(const void* lock) {
  require_alive(lock, kSpinLock);
  if (state_of(lock) != 0) return;
  if (context::predates_search(lock)) context::unmodelled("a spin lock that was made before the check began");
  fail_on(lock, kSpinLock, "is used but was never initialised");
}

int destroy_spin_lock(LockWord* lock) {
  require_spin_lock(lock);
  return destroy_lock(lock, kSpinLockIsFree, kSpinLock);
}

int take_spin_lock(void* lock, Patience patience) {
  require_spin_lock(lock);
  return take_lock(lock, {Operation::kLock, Op::kCas, own_mark(), kSpinLockIsFree}, patience);
}

int give_spin_lock(void* lock) {
  give_lock(lock, Kind::kStore, kSpinLockIsFree);
  return 0;
}

// Reader-writer locks: a count of readers, or the writer's mark.

constexpr LockWord kWriter = 1U << 31U;

bool is_writer(const void* lock) { return state_of(lock) == (kWriter | own_mark()); }

int initialize_rwlock(pthread_rwlock_t* lock, const pthread_rwlockattr_t* attributes) {
  if (attributes != nullptr) context::read(attributes, sizeof *attributes);
  pthread_rwlock_t initial;
  const int error = pthread_rwlock_init(&initial, attributes);
  return error != 0 ? error : begin_life(lock, initial, kRwlock);
}

int destroy_rwlock(pthread_rwlock_t* lock) { return destroy_lock(lock, 0, kRwlock); }

int take_shared(void* lock, Patience patience) {
  require_original(lock, kRwlock);
  if (static_cast<pthread_rwlock_t*>(lock)->__data.__flags == PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP) {
    context::unmodelled("a reader-writer lock whose readers queue behind a waiting writer");
  }
  if (is_writer(lock) && patience != Patience::kNone) return EDEADLK;
  return take_lock(lock, {Operation::kLock, Op::kAddUnless, 1, kWriter, true}, patience);
}

int take_exclusive(void* lock, Patience patience) {
  require_original(lock, kRwlock);
  if (is_writer(lock) && patience != Patience::kNone) return EDEADLK;
  return take_lock(lock, {Operation::kLock, Op::kCas, kWriter | own_mark()}, patience);
}

int give_rwlock(pthread_rwlock_t* lock) {
  require_original(lock, kRwlock);
  give_lock(lock, Kind::kUpdate, is_writer(lock) ? -state_of(lock) : ~LockWord{0}, !is_writer(lock));
  return 0;
}

}  // namespace

bool refuses_unlock(const pthread_mutex_t* mutex) {
  const bool checks_owner = type_of(mutex) == PTHREAD_MUTEX_RECURSIVE || type_of(mutex) == PTHREAD_MUTEX_ERRORCHECK;
  return checks_owner && state_of(mutex) != own_mark();
}

bool holds_standard_mutex(const pthread_mutex_t* mutex) { return holds(mutex) && find_held(mutex)->is_standard; }

HeldLock unlock_mutex_to_wait(pthread_mutex_t* mutex) {
  const HeldLock held = holds(mutex) ? *find_held(mutex) : HeldLock{};
  unlock_mutex(mutex);
  return held;
}

void relock_mutex(pthread_mutex_t* mutex, const HeldLock& held) {
  if (held.is_standard) context::thread_state().standard_lock = mutex;
  take_mutex(mutex, Patience::kEndless);
}

void add_locks(Interceptors& table) {
  table.plain({"__fencepost_standard_lock"}, on_standard_lock);

  table.plain({"pthread_mutex_init"}, initialize_mutex);
  table.plain({"mtx_init"}, initialize_c11_mutex);
  table.plain({"pthread_mutex_destroy", "mtx_destroy"}, destroy_mutex);
  table.event({"pthread_mutex_lock", "mtx_lock"}, attempt<take_mutex, Patience::kEndless>);
  table.event({"pthread_mutex_trylock"}, attempt<take_mutex, Patience::kNone>);
  table.event({"mtx_trylock"}, try_c11_mutex);
  table.event({"pthread_mutex_timedlock"}, attempt_until<take_mutex, Validates::kIfBusy>);
  table.event({"pthread_mutex_clocklock"}, attempt_on_clock<take_mutex, Validates::kIfBusy>);
  table.event({"pthread_mutex_unlock"}, unlock_mutex);
  table.event({"mtx_unlock"}, unlock_c11_mutex);

  table.plain({"pthread_spin_init"}, initialize_spin_lock);
  table.plain({"pthread_spin_destroy"}, destroy_spin_lock);
  table.event({"pthread_spin_lock"}, attempt<take_spin_lock, Patience::kEndless>);
  table.event({"pthread_spin_trylock"}, attempt<take_spin_lock, Patience::kNone>);
  table.event({"pthread_spin_unlock"}, give_spin_lock);

  table.plain({"pthread_rwlock_init"}, initialize_rwlock);
  table.plain({"pthread_rwlock_destroy"}, destroy_rwlock);
  table.event({"pthread_rwlock_rdlock"}, attempt<take_shared, Patience::kEndless>);
  table.event({"pthread_rwlock_tryrdlock"}, attempt<take_shared, Patience::kNone>);
  table.event({"pthread_rwlock_timedrdlock"}, attempt_until<take_shared>);
  table.event({"pthread_rwlock_clockrdlock"}, attempt_on_clock<take_shared>);
  table.event({"pthread_rwlock_wrlock"}, attempt<take_exclusive, Patience::kEndless>);
  table.event({"pthread_rwlock_trywrlock"}, attempt<take_exclusive, Patience::kNone>);
  table.event({"pthread_rwlock_timedwrlock"}, attempt_until<take_exclusive>);
  table.event({"pthread_rwlock_clockwrlock"}, attempt_on_clock<take_exclusive>);
  table.event({"pthread_rwlock_unlock"}, give_rwlock);
}

}  // namespace fencepost::checker
