// Mutexes, spin locks and reader-writer locks.
#include <threads.h>

#include "models/checker/runtime/library/lock_words.hpp"

namespace fencepost::checker {
namespace {

// Memory holds the latest write, and while a thread holds a lock nobody can make a later one that hides that.
LockWord state_of(const volatile void* object) {
  return static_cast<LockWord>(read_memory(address_of(object), sizeof(LockWord)));
}
LockWord own_mark() { return context::id() + 1U; }

int destroy(void* object) {
  context::write(object, sizeof(LockWord));
  return 0;
}

// Mutexes.

int type_of(const pthread_mutex_t* mutex) { return mutex->__data.__kind & 3; }

int initialize_mutex(pthread_mutex_t* mutex, const pthread_mutexattr_t* attributes) {
  int robustness = PTHREAD_MUTEX_STALLED;
  int protocol = PTHREAD_PRIO_NONE;
  if (attributes != nullptr) {
    pthread_mutexattr_getrobust(attributes, &robustness);
    pthread_mutexattr_getprotocol(attributes, &protocol);
  }
  if (robustness != PTHREAD_MUTEX_STALLED || protocol == PTHREAD_PRIO_PROTECT) {
    context::unmodelled("a mutex that is robust or has a priority ceiling");
  }
  context::write(mutex, sizeof *mutex);
  return pthread_mutex_init(mutex, attributes);
}

int initialize_c11_mutex(pthread_mutex_t* mutex, int type) {
  initialize(mutex);
  if ((type & mtx_recursive) != 0) mutex->__data.__kind = PTHREAD_MUTEX_RECURSIVE;
  return 0;
}

unsigned& depth_of(pthread_mutex_t* mutex) {
  context::write(&mutex->__data.__count, sizeof mutex->__data.__count);
  return mutex->__data.__count;
}

template <bool kBlocks>
int take_word(void* lock) {
  return take(lock, {Operation::kLock, Op::kCas, own_mark()}, kBlocks) ? 0 : EBUSY;
}

int give_word(void* lock) {
  if (state_of(lock) != own_mark()) {
    context::read(lock, sizeof(LockWord));
    context::fail(FaultKind::kCrash, "a thread unlocks a lock that it does not hold");
  }
  give(lock, Kind::kStore, Operation::kUnlock, 0);
  return 0;
}

template <bool kBlocks>
int take_mutex(pthread_mutex_t* mutex) {
  if (state_of(mutex) == own_mark()) {
    if (type_of(mutex) == PTHREAD_MUTEX_ERRORCHECK && kBlocks) return EDEADLK;
    if (type_of(mutex) == PTHREAD_MUTEX_RECURSIVE) {
      ++depth_of(mutex);
      return 0;
    }
  }
  return take_word<kBlocks>(mutex);
}

int try_c11_mutex(pthread_mutex_t* mutex) { return take_mutex<false>(mutex) == 0 ? thrd_success : thrd_busy; }

// Reader-writer locks: a count of readers, or the writer's mark.

constexpr LockWord kWriter = 1U << 31U;

int initialize_rwlock(pthread_rwlock_t* lock, const pthread_rwlockattr_t* attributes) {
  context::write(lock, sizeof *lock);
  return pthread_rwlock_init(lock, attributes);
}

template <bool kBlocks>
int take_shared(pthread_rwlock_t* lock) {
  if (lock->__data.__flags == PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP) {
    context::unmodelled("a reader-writer lock whose readers queue behind a waiting writer");
  }
  return take(lock, {Operation::kLock, Op::kAddUnless, 1, kWriter}, kBlocks) ? 0 : EBUSY;
}

template <bool kBlocks>
int take_exclusive(pthread_rwlock_t* lock) {
  return take(lock, {Operation::kLock, Op::kCas, kWriter | own_mark()}, kBlocks) ? 0 : EBUSY;
}

int give_rwlock(pthread_rwlock_t* lock) {
  const LockWord state = state_of(lock);
  if (state == 0 || ((state & kWriter) != 0 && state != (kWriter | own_mark()))) {
    context::fail(FaultKind::kCrash, "a thread unlocks a lock that it does not hold");
  }
  give(lock, Kind::kUpdate, Operation::kUnlock, (state & kWriter) != 0 ? -state : ~LockWord{0});
  return 0;
}

}  // namespace

int lock_mutex(pthread_mutex_t* mutex) { return take_mutex<true>(mutex); }

int unlock_mutex(pthread_mutex_t* mutex) {
  const int type = type_of(mutex);
  if (type == PTHREAD_MUTEX_RECURSIVE || type == PTHREAD_MUTEX_ERRORCHECK) {
    if (state_of(mutex) != own_mark()) return EPERM;
    if (mutex->__data.__count > 0) {
      --depth_of(mutex);
      return 0;
    }
  }
  return give_word(mutex);
}

void add_locks(Interceptors& table) {
  table.plain({"pthread_mutex_init"}, initialize_mutex);
  table.plain({"mtx_init"}, initialize_c11_mutex);
  table.event({"pthread_mutex_lock", "mtx_lock"}, lock_mutex);
  table.event({"pthread_mutex_unlock", "mtx_unlock"}, unlock_mutex);
  table.event({"pthread_mutex_trylock"}, take_mutex<false>);
  table.event({"mtx_trylock"}, try_c11_mutex);
  table.event({"pthread_mutex_timedlock"}, attempt_until<take_mutex<false>, pthread_mutex_t>);
  table.event({"pthread_mutex_clocklock"}, attempt_on_clock<take_mutex<false>, pthread_mutex_t>);

  table.plain({"pthread_spin_init"}, initialize<int>);
  table.event({"pthread_spin_lock"}, take_word<true>);
  table.event({"pthread_spin_trylock"}, take_word<false>);
  table.event({"pthread_spin_unlock"}, give_word);

  table.plain({"pthread_rwlock_init"}, initialize_rwlock);
  table.event({"pthread_rwlock_rdlock"}, take_shared<true>);
  table.event({"pthread_rwlock_tryrdlock"}, take_shared<false>);
  table.event({"pthread_rwlock_timedrdlock"}, attempt_until<take_shared<false>, pthread_rwlock_t>);
  table.event({"pthread_rwlock_clockrdlock"}, attempt_on_clock<take_shared<false>, pthread_rwlock_t>);
  table.event({"pthread_rwlock_wrlock"}, take_exclusive<true>);
  table.event({"pthread_rwlock_trywrlock"}, take_exclusive<false>);
  table.event({"pthread_rwlock_timedwrlock"}, attempt_until<take_exclusive<false>, pthread_rwlock_t>);
  table.event({"pthread_rwlock_clockwrlock"}, attempt_on_clock<take_exclusive<false>, pthread_rwlock_t>);
  table.event({"pthread_rwlock_unlock"}, give_rwlock);

  table.plain({"pthread_cond_init", "cnd_init"}, initialize<pthread_cond_t>);
  table.plain({"pthread_mutex_destroy", "mtx_destroy", "pthread_spin_destroy", "pthread_rwlock_destroy", "sem_destroy",
               "pthread_cond_destroy", "cnd_destroy", "pthread_barrier_destroy"},
              destroy);
}

}  // namespace fencepost::checker
