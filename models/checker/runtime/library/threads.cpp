// Making, joining and naming threads.
#include "models/checker/runtime/library/threads.hpp"

#include <pthread.h>
#include <threads.h>

#include <cerrno>
#include <utility>

#include "models/checker/runtime/library/interceptors.hpp"

namespace fencepost::checker {
namespace {

constexpr pid_t kFirstThreadNumber = 1000;

// A pthread_t is the address of a thread's region, though not always of its own.
Handle& thread_of(pthread_t thread) {
  Handle* const handle = layout::kAll.contains(thread) ? context::handle_of(context::holder_of(thread)) : nullptr;
  if (handle == nullptr) context::fail(FaultKind::kCrash, "the handle names no thread");
  return *handle;
}

pthread_t own_handle() { return context::id_value_of(context::id()); }

void apply_attributes(const pthread_attr_t* attributes, Handle& handle) {
  context::read(attributes, sizeof *attributes);
  int state = 0;
  int scheduling = 0;
  void* stack = nullptr;
  pthread_attr_getdetachstate(attributes, &state);
  pthread_attr_getinheritsched(attributes, &scheduling);
  pthread_attr_getstack(attributes, &stack, &handle.stack_size);
  // With no stack of its own, glibc gives the address at which a stack of that size would end at zero.
  if (address_of(stack) + handle.stack_size != 0) context::unmodelled("a thread on a stack of the program's own");
  if (scheduling != PTHREAD_INHERIT_SCHED) context::unmodelled("a thread with a scheduling policy of its own");
  pthread_attr_getstacksize(attributes, &handle.stack_size);
  handle.detached = state == PTHREAD_CREATE_DETACHED;
}

void spawn(ThreadId child) {
  context::propose(Kind::kSpawn, Operation::kSpawn).other = child;
  context::perform();
}

void join(ThreadId thread) {
  context::propose(Kind::kJoin, Operation::kJoin).other = thread;
  context::perform();
}

int create_thread(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*), void* argument) {
  Handle handle{routine, argument};
  if (attributes != nullptr) apply_attributes(attributes, handle);
  const ThreadId child = context::make_child(handle);
  context::write(thread, sizeof *thread);
  *thread = context::id_value_of(child);
  spawn(child);
  return 0;
}

// Gives `keep` the thread's result.
int join_thread(pthread_t thread, auto keep) {
  context::note_side_effect();
  Handle& target = thread_of(thread);
  if (thread == own_handle()) return EDEADLK;
  if (target.detached || std::exchange(target.joined, true)) {
    context::fail(FaultKind::kCrash, "a thread is joined after it was detached or joined");
  }
  const ThreadId joined = context::holder_of(thread);
  join(joined);
  keep(target.argument);
  context::give_up_id(joined, false);
  return 0;
}

int join_posix_thread(pthread_t thread, void** result) {
  return join_thread(thread, [&](void* value) {
    if (result == nullptr) return;
    context::write(result, sizeof *result);
    *result = value;
  });
}

int are_equal(pthread_t one, pthread_t other) {
  context::note_comparison(one, other);
  return static_cast<int>(one == other);
}

int detach_thread(pthread_t thread) {
  context::note_side_effect();
  Handle& target = thread_of(thread);
  if (target.joined || std::exchange(target.detached, true)) {
    context::fail(FaultKind::kCrash, "a thread is detached after it was detached or joined");
  }
  return 0;
}

// Nothing else depends on the state, since a call of pthread_cancel is not modelled.
int set_cancel_state(int state, int* old_state) {
  if (state != PTHREAD_CANCEL_ENABLE && state != PTHREAD_CANCEL_DISABLE) return EINVAL;
  context::note_side_effect();
  const bool was_disabled =
      std::exchange(context::thread_state().cancellation_disabled, state == PTHREAD_CANCEL_DISABLE);
  if (old_state != nullptr) {
    context::write(old_state, sizeof *old_state);
    *old_state = was_disabled ? PTHREAD_CANCEL_DISABLE : PTHREAD_CANCEL_ENABLE;
  }
  return 0;
}

int create_c11_thread(pthread_t* thread, void* (*routine)(void*), void* argument) {
  return create_thread(thread, nullptr, routine, argument);
}

int join_c11_thread(pthread_t thread, int* result) {
  const int error = join_thread(thread, [&](void* value) {
    if (result == nullptr) return;
    context::write(result, sizeof *result);
    *result = static_cast<int>(address_of(value));
  });
  return error == 0 ? thrd_success : thrd_error;
}

int set_name(pthread_t thread, const char* name) {
  constexpr std::size_t kLongestName = 15;
  thread_of(thread);
  return read_string(name) > kLongestName ? ERANGE : 0;
}

void join_with_descendants(ThreadId thread) {
  if (thread == context::id()) return;
  join(thread);
  for (std::size_t birth = 0; birth < context::children_of(thread).size(); ++birth) {
    context::note_side_effect();
    join_with_descendants(context::children_of(thread)[birth]);
  }
}

}  // namespace

// Whichever thread ends last would do it, after all the others. A thread of its own stands for that one.
void exit_after_the_last_thread() {
  const auto outlive_all = [](void*) -> void* {
    join_with_descendants(0);
    exit_process(0);
  };
  spawn(context::make_child({outlive_all}));
}

pid_t thread_number() { return kFirstThreadNumber + context::id(); }

[[gnu::noinline]] void run_thread() {
  Handle& self = *context::handle_of(context::id());
  self.argument = self.routine(self.argument);
  finish_thread();
}

void add_threads(Interceptors& table) {
  table.event({"pthread_create"}, create_thread);
  table.event({"pthread_join"}, join_posix_thread);
  table.event({"thrd_create"}, create_c11_thread);
  table.event({"thrd_join"}, join_c11_thread);
  table.plain({"pthread_detach", "thrd_detach"}, detach_thread);
  table.plain({"pthread_self", "thrd_current"}, own_handle);
  table.plain({"pthread_setcancelstate"}, set_cancel_state);
  table.plain({"__register_atfork"}, just_return<0>);  // The handlers never run: a call of fork is not modelled.
  table.plain({"pthread_setname_np"}, set_name);
  table.plain({"pthread_equal", "thrd_equal"}, are_equal);
  table.plain({"gettid"}, thread_number);
  table.plain({"sched_yield", "pthread_yield", "thrd_yield", "pthread_setaffinity_np", "sched_setaffinity"},
              just_return<0>);
}

}  // namespace fencepost::checker
