// Making, joining and naming threads.
#include "models/checker/runtime/library/threads.hpp"

#include <pthread.h>

#include <cerrno>
#include <utility>

#include "models/checker/runtime/library/interceptors.hpp"

namespace fencepost::checker {
namespace {

constexpr pid_t kFirstThreadNumber = 1000;

// A pthread_t is the address of the thread's region.
Handle& thread_of(pthread_t thread) {
  Handle* const handle = layout::kAll.contains(thread) ? context::handle_of(layout::owner(thread)) : nullptr;
  if (handle == nullptr) context::fail(FaultKind::kCrash, "the handle names no thread");
  return *handle;
}

pthread_t own_handle() { return layout::region(context::id()); }

int create_thread(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*), void* argument) {
  int state = PTHREAD_CREATE_JOINABLE;
  if (attributes != nullptr) pthread_attr_getdetachstate(attributes, &state);
  const ThreadId child = context::make_child({routine, argument, state == PTHREAD_CREATE_DETACHED});
  context::write(thread, sizeof *thread);
  *thread = layout::region(child);
  context::propose(Kind::kSpawn, Operation::kSpawn).other = child;
  context::perform();
  return 0;
}

int join_thread(pthread_t thread, void** result) {
  context::note_side_effect();
  Handle& target = thread_of(thread);
  if (thread == own_handle()) return EDEADLK;
  if (target.detached || std::exchange(target.joined, true)) {
    context::fail(FaultKind::kCrash, "a thread is joined after it was detached or joined");
  }
  context::propose(Kind::kJoin, Operation::kJoin).other = layout::owner(thread);
  context::perform();
  if (result != nullptr) {
    context::write(result, sizeof *result);
    *result = target.argument;
  }
  return 0;
}

int detach_thread(pthread_t thread) {
  context::note_side_effect();
  thread_of(thread).detached = true;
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
  const int error = join_thread(thread, nullptr);
  if (result != nullptr) {
    context::write(result, sizeof *result);
    *result = static_cast<int>(address_of(thread_of(thread).argument));
  }
  return error;
}

}  // namespace

pid_t thread_number() { return kFirstThreadNumber + context::id(); }

[[gnu::noinline]] void run_thread() {
  Handle& self = *context::handle_of(context::id());
  self.argument = self.routine(self.argument);
  finish_thread();
}

void add_threads(Interceptors& table) {
  table.event({"pthread_create"}, create_thread);
  table.event({"pthread_join"}, join_thread);
  table.event({"thrd_create"}, create_c11_thread);
  table.event({"thrd_join"}, join_c11_thread);
  table.plain({"pthread_detach", "thrd_detach"}, detach_thread);
  table.plain({"pthread_self", "thrd_current"}, own_handle);
  table.plain({"pthread_setcancelstate"}, set_cancel_state);
  table.plain({"__register_atfork"}, just_return<0>);  // The handlers never run: a call of fork is not modelled.
  table.plain({"gettid"}, thread_number);
  table.plain({"sched_yield", "pthread_yield", "thrd_yield", "pthread_setname_np", "pthread_setaffinity_np",
               "sched_setaffinity"},
              just_return<0>);
}

}  // namespace fencepost::checker
