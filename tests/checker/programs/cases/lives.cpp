// The lives of locks, condition variables, semaphores, barriers and threads, and the arguments of their calls.
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <climits>
#include <condition_variable>
#include <cstdlib>
#include <future>
#include <memory>
#include <mutex>
#include <semaphore>
#include <shared_mutex>

#include "cases.hpp"

using namespace std::chrono_literals;

CASE(mutex_destroyed_while_locked, "crash") {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&mutex);
  pthread_mutex_destroy(&mutex);
}

CASE(mutex_used_after_destruction, "crash") {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_destroy(&mutex);
  together([&] { pthread_mutex_trylock(&mutex); });
}

CASE(mutex_never_initialised, "crash") {
  const auto mutex = std::make_unique_for_overwrite<pthread_mutex_t>();
  pthread_mutex_trylock(mutex.get());
}

CASE(mutex_initialised_twice, "crash") {
  pthread_mutex_t mutex;
  pthread_mutex_init(&mutex, nullptr);
  pthread_mutex_init(&mutex, nullptr);
}

CASE(mutex_initialised_while_locked, "crash") {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&mutex);
  pthread_mutex_init(&mutex, nullptr);
}

CASE(mutex_used_through_a_copy, "crash") {
  pthread_mutex_t mutex;
  pthread_mutex_init(&mutex, nullptr);
  pthread_mutex_t copy = mutex;
  pthread_mutex_lock(&copy);
}

CASE(mutex_leaves_its_scope_locked, "crash") {
  std::mutex mutex;
  mutex.lock();
}

CASE(objects_live_several_lives, "verified") {
  static pthread_mutex_t mutex;
  static pthread_cond_t condition;
  static pthread_barrier_t barrier;
  static sem_t semaphore;
  for (int life = 0; life < 2; ++life) {
    assert(pthread_mutex_init(&mutex, nullptr) == 0 && pthread_cond_init(&condition, nullptr) == 0);
    assert(pthread_barrier_init(&barrier, nullptr, 2) == 0 && sem_init(&semaphore, 0, 0) == 0);
    together([] { pthread_barrier_wait(&barrier), sem_post(&semaphore); },
             [] { pthread_barrier_wait(&barrier), sem_wait(&semaphore); });
    assert(pthread_mutex_destroy(&mutex) == 0 && pthread_cond_destroy(&condition) == 0);
    assert(pthread_barrier_destroy(&barrier) == 0 && sem_destroy(&semaphore) == 0);
  }
}

CASE(spin_lock_never_initialised, "crash") {
  pthread_spinlock_t lock;
  pthread_spin_lock(&lock);
}

CASE(spin_lock_of_zeros, "crash") {
  static pthread_spinlock_t lock;
  pthread_spin_lock(&lock);
}

CASE(semaphore_of_zeros, "crash") {
  static sem_t semaphore;
  sem_post(&semaphore);
}

CASE(barrier_used_after_destruction, "crash") {
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, nullptr, 1);
  pthread_barrier_destroy(&barrier);
  pthread_barrier_wait(&barrier);
}

CASE(thread_ends_holding_a_mutex, "crash") {
  static std::mutex mutex;
  together([] { mutex.lock(); });
}

CASE(thread_ends_holding_a_posix_mutex, "verified") {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  together([] { pthread_mutex_lock(&mutex); });
}

CASE(mutex_deleted_by_its_holder, "crash") { std::make_unique<std::mutex>()->lock(); }

CASE(try_lock_by_the_holder, "crash") {
  std::mutex mutex;
  const std::lock_guard guard(mutex);
  assert(!mutex.try_lock());
}

CASE(reader_unlocks_for_another, "crash") {
  pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
  pthread_rwlock_rdlock(&lock);
  together([&] { pthread_rwlock_unlock(&lock); });
}

CASE(writer_locks_again, "verified") {
  pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
  pthread_rwlock_wrlock(&lock);
  assert(pthread_rwlock_wrlock(&lock) == EDEADLK && pthread_rwlock_rdlock(&lock) == EDEADLK);
  assert(pthread_rwlock_tryrdlock(&lock) == EBUSY && pthread_rwlock_unlock(&lock) == 0);
}

// One thread writes under the lock, and the other then reads as a reader.
void hand_over(int (*lock_to_write)(pthread_rwlock_t*)) {
  pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
  std::atomic<bool> written{false};
  int data = 0;
  together(
      [&] {
        lock_to_write(&lock);
        data = 1;
        pthread_rwlock_unlock(&lock);
        pthread_rwlock_rdlock(&lock);
        pthread_rwlock_unlock(&lock);
        written.store(true, kRelaxed);
      },
      [&] {
        if (!written.load(kRelaxed)) return;
        pthread_rwlock_rdlock(&lock);
        assert(data == 1);
        pthread_rwlock_unlock(&lock);
      });
}
CASE(readers_do_not_synchronise, "data-race") { hand_over(pthread_rwlock_rdlock); }
CASE(writer_synchronises_past_a_reader, "verified") { hand_over(pthread_rwlock_wrlock); }

// Main destroys the condition variable once both waiters have come, after `notify` and before they return.
void destroy_after(void (*notify)(std::condition_variable&)) {
  std::mutex mutex;
  auto changed = std::make_unique<std::condition_variable>();
  int waiting = 0;
  bool done = false;
  const auto wait = [&] {
    std::unique_lock guard(mutex);
    if (done) return;
    ++waiting;
    pthread_cond_t* const condition = changed->native_handle();
    const timespec far{4'000'000'000, 0};
    pthread_cond_timedwait(condition, mutex.native_handle(), &far);
  };
  together(wait, wait, [&] {
    const std::lock_guard guard(mutex);
    done = true;
    if (waiting < 2) return;
    notify(*changed);
    changed.reset();
  });
}
CASE(condition_destroyed_under_its_waiters, "crash") {
  destroy_after([](std::condition_variable&) {});
}
CASE(condition_destroyed_under_one_waiter, "crash") {
  destroy_after([](std::condition_variable& changed) { changed.notify_one(); });
}
CASE(condition_destroyed_after_two_notifications, "verified") {
  destroy_after([](std::condition_variable& changed) { changed.notify_one(), changed.notify_one(); });
}
CASE(condition_destroyed_after_a_broadcast, "verified") {
  destroy_after([](std::condition_variable& changed) { changed.notify_all(); });
}

void wait_with_a_mutex_of_its_own(std::condition_variable& changed) {
  std::mutex mutex;
  std::unique_lock guard(mutex);
  changed.wait_for(guard, 1s);
}
CASE(condition_with_two_mutexes_at_once, "crash") {
  std::condition_variable changed;
  together([&] { wait_with_a_mutex_of_its_own(changed); }, [&] { wait_with_a_mutex_of_its_own(changed); });
}
CASE(condition_with_two_mutexes_in_turn, "verified") {
  std::condition_variable changed;
  wait_with_a_mutex_of_its_own(changed);
  together([&] { wait_with_a_mutex_of_its_own(changed); });
}

CASE(semaphore_past_its_maximum, "crash") {
  std::binary_semaphore semaphore(0);
  together([&] { semaphore.release(); }, [&] { semaphore.release(); });
}

CASE(thread_detached_twice, "crash") {
  pthread_t thread{};
  pthread_create(&thread, nullptr, [](void*) -> void* { return nullptr; }, nullptr);
  pthread_detach(thread);
  pthread_detach(thread);
}

void count_at_exit(int expected) {
  static std::atomic<int> count, wanted;
  wanted = expected;
  std::atexit([] { assert(count.load(kRelaxed) == wanted); });
  std::thread([] { std::thread([] { count.fetch_add(1, kRelaxed); }).detach(); }).detach();
  pthread_exit(nullptr);
}
CASE(exit_handlers_run_after_pthread_exit, "assertion") { count_at_exit(0); }
CASE(exit_handlers_wait_for_every_thread, "verified") { count_at_exit(1); }

[[gnu::noinline]] int use_kilobytes(int count) {
  volatile char buffer[1024];
  buffer[0] = 1;
  return count == 0 ? 0 : use_kilobytes(count - 1) + buffer[0];
}
void on_a_stack_of(std::size_t kilobytes, int used) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kilobytes << 10U);
  const auto run = [](void* count) -> void* { return use_kilobytes(*static_cast<int*>(count)) != 0 ? count : nullptr; };
  pthread_t thread{};
  pthread_create(&thread, &attributes, run, &used);
  pthread_join(thread, nullptr);
}
CASE(small_stack_overflows, "crash") { on_a_stack_of(64, 256); }
CASE(small_stack_is_enough, "verified") { on_a_stack_of(64, 16); }
CASE(small_stack_is_about_full, "inconclusive: a stack that is about full") { on_a_stack_of(256, 300); }
CASE(large_stack_is_enough, "verified") { on_a_stack_of(32 << 10, 20 << 10); }

CASE(bad_times_are_refused, "verified") {
  const timespec bad{0, 1'000'000'000};
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
  assert(pthread_mutex_timedlock(&mutex, &bad) == 0);  // It looks only if it has to wait.
  assert(pthread_mutex_timedlock(&mutex, &bad) == EINVAL);
  assert(pthread_cond_timedwait(&condition, &mutex, &bad) == EINVAL);
  assert(pthread_rwlock_timedrdlock(&lock, &bad) == EINVAL);
  assert(nanosleep(&bad, nullptr) == -1 && errno == EINVAL);
  const timespec good{};
  assert(pthread_cond_clockwait(&condition, &mutex, CLOCK_THREAD_CPUTIME_ID, &good) == EINVAL);
  int word = 0;
  errno = 0;
  assert(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &bad) == -1 && errno == EINVAL);
}

CASE(deadline_that_never_comes, "verified") {
  std::promise<void> promise;
  std::timed_mutex mutex;
  const auto never = std::chrono::steady_clock::time_point::max();
  const std::future<void> future = promise.get_future();
  together(
      [&] {
        const std::lock_guard guard(mutex);
        promise.set_value();
      },
      [&] {
        assert(future.wait_until(never) == std::future_status::ready);
        assert(std::unique_lock(mutex, never).owns_lock());
      });
}

// Returns when both sleepers have been woken by one call.
void wake_two_with(int count) {
  std::atomic<int> word{0};
  const auto sleep = [&] {
    while (word == 0) syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, nullptr);
  };
  together(sleep, sleep, [&] {
    word = 1;
    syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, count);
  });
}
CASE(futex_wakes_all, "verified") { wake_two_with(INT_MAX); }
CASE(futex_wakes_one_for_a_negative_count, "deadlock") { wake_two_with(-1); }

CASE(allocator_arguments, "verified") {
  void* block = nullptr;
  assert(posix_memalign(&block, 4, 8) == EINVAL && posix_memalign(&block, 24, 8) == EINVAL);
  assert(std::realloc(std::malloc(8), 0) == nullptr);
}

CASE(deleted_key, "verified") {
  pthread_key_t key{};
  pthread_key_create(&key, [](void*) { assert(false); });
  together([&] {
    pthread_setspecific(key, &key);
    assert(pthread_key_delete(key) == 0 && pthread_key_delete(key) == EINVAL);
    assert(pthread_getspecific(key) == nullptr && pthread_setspecific(key, &key) == EINVAL);
  });
}
