// Locks, semaphores and one-time initialisation. Each keeps its state in the first word of the object, where static
// initialisers put zero, and changes it by updates that block rather than fail.
#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

#include <cerrno>

#include "models/checker/runtime/library/interceptors.hpp"

namespace fencepost::checker {
namespace {

using Word = std::uint32_t;

struct Attempt {
  Operation operation;
  Op op;
  Word operand;
  Word expected = 0;
};

bool take(const volatile void* object, const Attempt& step, bool blocks) {
  Action& action = program.propose(Kind::kUpdate, step.operation);
  action.op = step.op;
  action.operand = step.operand;
  action.expected = step.expected;
  action.order = Order::kAcquire;
  action.blocks = blocks;
  action.internal = true;
  program.locate(action, address_of(object), sizeof(Word));
  program.act();
  return program.self->succeeded;
}

void give(const volatile void* object, Kind kind, Operation operation, Word operand, unsigned size = sizeof(Word)) {
  Action& action = program.propose(kind, operation);
  action.op = Op::kAdd;
  action.operand = operand;
  action.order = Order::kRelease;
  action.internal = true;
  program.locate(action, address_of(object), size);
  program.act();
}

// Memory holds the latest write, and while a thread holds a lock nobody can make a later one that hides that.
Word state_of(const volatile void* object) { return static_cast<Word>(read_memory(address_of(object), sizeof(Word))); }
Word own_mark() { return program.self->id() + 1U; }

// A timed attempt may run out whenever it would have to wait.
template <auto kTry, class Object>
int attempt_until(Object* object, const timespec* deadline) {
  const int error = kTry(object);
  reads(deadline, sizeof *deadline);
  if (error == EBUSY) time_out(to_nanoseconds(*deadline));
  return error == EBUSY ? ETIMEDOUT : error;
}

template <auto kTry, class Object>
int attempt_on_clock(Object* object, clockid_t /*clock*/, const timespec* deadline) {
  return attempt_until<kTry>(object, deadline);
}

template <class Object>
int destroy(Object* object) {
  writes(object, sizeof(Word));
  return 0;
}

template <class Object>
int initialize(Object* object) {
  writes(object, sizeof *object);
  *object = Object{};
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
    program.give_up(Gap::Cause::kUnmodelled, "a mutex that is robust or has a priority ceiling");
  }
  writes(mutex, sizeof *mutex);
  return pthread_mutex_init(mutex, attributes);
}

int initialize_c11_mutex(pthread_mutex_t* mutex, int type) {
  initialize(mutex);
  if ((type & mtx_recursive) != 0) mutex->__data.__kind = PTHREAD_MUTEX_RECURSIVE;
  return 0;
}

unsigned& depth_of(pthread_mutex_t* mutex) {
  writes(&mutex->__data.__count, sizeof mutex->__data.__count);
  return mutex->__data.__count;
}

template <bool kBlocks>
int take_word(void* lock) {
  return take(lock, {Operation::kLock, Op::kCas, own_mark()}, kBlocks) ? 0 : EBUSY;
}

int give_word(void* lock) {
  if (state_of(lock) != own_mark()) {
    reads(lock, sizeof(Word));
    program.fail(FaultKind::kCrash, "a thread unlocks a lock that it does not hold");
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

constexpr Word kWriter = 1U << 31U;

int initialize_rwlock(pthread_rwlock_t* lock, const pthread_rwlockattr_t* attributes) {
  writes(lock, sizeof *lock);
  return pthread_rwlock_init(lock, attributes);
}

template <bool kBlocks>
int take_shared(pthread_rwlock_t* lock) {
  if (lock->__data.__flags == PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP) {
    program.give_up(Gap::Cause::kUnmodelled, "a reader-writer lock whose readers queue behind a waiting writer");
  }
  return take(lock, {Operation::kLock, Op::kAddUnless, 1, kWriter}, kBlocks) ? 0 : EBUSY;
}

template <bool kBlocks>
int take_exclusive(pthread_rwlock_t* lock) {
  return take(lock, {Operation::kLock, Op::kCas, kWriter | own_mark()}, kBlocks) ? 0 : EBUSY;
}

int give_rwlock(pthread_rwlock_t* lock) {
  const Word state = state_of(lock);
  if (state == 0 || ((state & kWriter) != 0 && state != (kWriter | own_mark()))) {
    program.fail(FaultKind::kCrash, "a thread unlocks a lock that it does not hold");
  }
  give(lock, Kind::kUpdate, Operation::kUnlock, (state & kWriter) != 0 ? -state : ~Word{0});
  return 0;
}

// Semaphores.

int initialize_semaphore(sem_t* semaphore, int /*shared*/, unsigned permits) {
  initialize(semaphore);
  write_memory(address_of(semaphore), sizeof(Word), permits);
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
  Action& action = program.propose(Kind::kLoad, Operation::kLoad);
  action.internal = true;
  program.locate(action, address_of(semaphore), sizeof(Word));
  program.act();
  writes(count, sizeof *count);
  *count = static_cast<int>(program.self->value);
  return 0;
}

// One-time initialisation.

bool begin_once(const void* state, unsigned size = sizeof(Word)) {
  Action& action = program.propose(Kind::kUpdate, Operation::kLock);
  action.op = Op::kBeginOnce;
  action.order = action.failure = Order::kAcquire;
  action.internal = true;
  program.locate(action, address_of(state), size);
  program.act();
  return program.self->succeeded;
}

void end_once(const void* state, Value result, unsigned size = sizeof(Word)) {
  give(state, Kind::kStore, Operation::kUnlock, static_cast<Word>(result), size);
}

int run_once(pthread_once_t* state, void (*function)()) {
  if (!begin_once(state)) return 0;
  // An exception leaves the next caller to try again.
  struct Ending {
    ~Ending() {
      program.leave_stretch();
      program.self->caller = caller;
      end_once(state, result);
    }
    const void* state;
    Caller caller;
    Value result = kOnceNew;
  } ending{state, program.self->caller};
  program.leave_stretch();
  function();
  ending.result = kOnceDone;
  return 0;
}

// Compiled code tests a guard itself, with an acquire load. Where that takes in all of it, the state has no memory.
constexpr unsigned kGuardStateSize = kGuardBytesTested > sizeof(Word) ? 0 : sizeof(Word);

int acquire_guard(Word* guard) { return static_cast<int>(begin_once(guard + 1, kGuardStateSize)); }

void release_guard(Word* guard) {
  Action& action = program.propose(Kind::kStore, Operation::kSpin);
  action.operand = 1;
  action.order = Order::kRelease;
  program.locate(action, address_of(guard), kGuardBytesTested);
  program.act();
  end_once(guard + 1, kOnceDone, kGuardStateSize);
}

void abort_guard(Word* guard) {
  program.leave_stretch();
  end_once(guard + 1, kOnceNew, kGuardStateSize);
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

std::uint64_t take_turn(const void* key, Order order) {
  program.leave_stretch();
  if (!program.is_concurrent() && order == Order::kRelaxed) return 0;
  Action& action = program.propose(Kind::kUpdate, Operation::kSpin);
  action.op = Op::kAdd;
  action.operand = 1;
  action.order = order;
  action.internal = true;
  program.locate(action, address_of(key), 0);
  program.act();
  return static_cast<std::uint64_t>(program.self->value);
}

void add_locks(Interceptors& table) {
  table.plain<initialize_mutex>("pthread_mutex_init");
  table.plain<initialize_c11_mutex>("mtx_init");
  for (const char* name : {"pthread_mutex_lock", "mtx_lock"}) table.event<lock_mutex>(name);
  for (const char* name : {"pthread_mutex_unlock", "mtx_unlock"}) table.event<unlock_mutex>(name);
  table.event<take_mutex<false>>("pthread_mutex_trylock");
  table.event<try_c11_mutex>("mtx_trylock");
  table.event<attempt_until<take_mutex<false>, pthread_mutex_t>>("pthread_mutex_timedlock");
  table.event<attempt_on_clock<take_mutex<false>, pthread_mutex_t>>("pthread_mutex_clocklock");

  table.plain<initialize<int>>("pthread_spin_init");
  table.event<take_word<true>>("pthread_spin_lock");
  table.event<take_word<false>>("pthread_spin_trylock");
  table.event<give_word>("pthread_spin_unlock");

  table.plain<initialize_rwlock>("pthread_rwlock_init");
  table.event<take_shared<true>>("pthread_rwlock_rdlock");
  table.event<take_shared<false>>("pthread_rwlock_tryrdlock");
  table.event<attempt_until<take_shared<false>, pthread_rwlock_t>>("pthread_rwlock_timedrdlock");
  table.event<attempt_on_clock<take_shared<false>, pthread_rwlock_t>>("pthread_rwlock_clockrdlock");
  table.event<take_exclusive<true>>("pthread_rwlock_wrlock");
  table.event<take_exclusive<false>>("pthread_rwlock_trywrlock");
  table.event<attempt_until<take_exclusive<false>, pthread_rwlock_t>>("pthread_rwlock_timedwrlock");
  table.event<attempt_on_clock<take_exclusive<false>, pthread_rwlock_t>>("pthread_rwlock_clockwrlock");
  table.event<give_rwlock>("pthread_rwlock_unlock");

  table.plain<initialize_semaphore>("sem_init");
  table.event<take_permit<true>>("sem_wait");
  table.event<with_errno<take_permit<false>, sem_t*>>("sem_trywait");
  table.event<with_errno<attempt_until<take_permit<false>, sem_t>, sem_t*, const timespec*>>("sem_timedwait");
  table.event<with_errno<attempt_on_clock<take_permit<false>, sem_t>, sem_t*, clockid_t, const timespec*>>(
      "sem_clockwait");
  table.event<give_permit>("sem_post");
  table.event<count_permits>("sem_getvalue");

  for (const char* name : {"pthread_cond_init", "cnd_init"}) table.plain<initialize<pthread_cond_t>>(name);
  for (const char* name : {"pthread_mutex_destroy", "mtx_destroy", "pthread_spin_destroy", "pthread_rwlock_destroy",
                           "sem_destroy", "pthread_cond_destroy", "cnd_destroy", "pthread_barrier_destroy"}) {
    table.plain<destroy<Word>>(name);
  }

  for (const char* name : {"pthread_once", "call_once"}) table.event<run_once>(name);
  table.event<acquire_guard>("__cxa_guard_acquire");
  table.event<release_guard>("__cxa_guard_release");
  table.event<abort_guard>("__cxa_guard_abort");
}

}  // namespace fencepost::checker
