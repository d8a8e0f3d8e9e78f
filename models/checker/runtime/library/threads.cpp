// The life of threads and of the process.
#include <pthread.h>
#include <unwind.h>

#include <cerrno>
#include <string>

#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/process/modules.hpp"

extern "C" int __cxa_thread_atexit_impl(void (*function)(void*), void* argument, void* module);

namespace fencepost::checker {
namespace {

constexpr pid_t kFirstThreadNumber = 1000;

void run_all(std::vector<Callback>& callbacks) {
  while (!callbacks.empty()) {
    const Callback callback = callbacks.back();
    callbacks.pop_back();
    callback.function(callback.argument);
  }
}

[[noreturn]] void finish(bool ends_process) {
  program.settle();
  program.propose(Kind::kFinish, Operation::kFinish).all = ends_process;
  program.self->caller = {};
  program.act();
  __builtin_unreachable();
}

[[noreturn]] void finish_thread() {
  Thread& self = *program.self;
  run_all(self.destructors);
  for (int round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS && !self.specific.empty(); ++round) {
    for (std::size_t key = 0; key < self.specific.size(); ++key) {
      void* const value = std::exchange(self.specific[key], nullptr);
      if (value != nullptr && program.key_destructors[key] != nullptr) program.key_destructors[key](value);
    }
  }
  const Range variables = self.fiber.thread_locals(program_modules().front());
  program.access(variables.begin, variables.size(), AccessType::kFree);
  finish(false);
}

Thread& thread_of(pthread_t handle) {
  if (!layout::kAll.contains(handle) || (program.spawned() & only(layout::owner(handle))) == 0) {
    program.fail(FaultKind::kCrash, "the handle names no thread");
  }
  return program.threads[layout::owner(handle)];
}

pthread_t own_handle() { return layout::region(program.self->id()); }

int create_thread(pthread_t* handle, const pthread_attr_t* attributes, void* (*routine)(void*), void* argument) {
  program.leave_stretch();
  const ThreadId child = program.make_child(routine, argument);
  int state = PTHREAD_CREATE_JOINABLE;
  if (attributes != nullptr) pthread_attr_getdetachstate(attributes, &state);
  program.threads[child].detached = state == PTHREAD_CREATE_DETACHED;
  writes(handle, sizeof *handle);
  *handle = layout::region(child);
  program.propose(Kind::kSpawn, Operation::kSpawn).other = child;
  program.act();
  return 0;
}

int join_thread(pthread_t handle, void** result) {
  program.leave_stretch();
  Thread& target = thread_of(handle);
  if (&target == program.self) return EDEADLK;
  if (target.detached || std::exchange(target.joined, true)) {
    program.fail(FaultKind::kCrash, "a thread is joined after it was detached or joined");
  }
  program.propose(Kind::kJoin, Operation::kJoin).other = target.id();
  program.act();
  if (result != nullptr) {
    writes(result, sizeof *result);
    *result = target.argument;
  }
  return 0;
}

int detach_thread(pthread_t handle) {
  program.leave_stretch();
  thread_of(handle).detached = true;
  return 0;
}

void exit_thread(void* result) {
  program.leave_stretch();
  program.self->argument = result;
  auto* unwinding = new (allocate(sizeof(_Unwind_Exception))) _Unwind_Exception{};
  const auto stop_at_root = [](int, _Unwind_Action, _Unwind_Exception_Class, _Unwind_Exception*,
                               _Unwind_Context* context, void*) {
    if (_Unwind_GetRegionStart(context) == reinterpret_cast<Address>(&run_thread)) finish_thread();
    return _URC_NO_REASON;
  };
  _Unwind_ForcedUnwind(unwinding, stop_at_root, nullptr);
  finish_thread();
}

int create_c11_thread(pthread_t* handle, void* (*routine)(void*), void* argument) {
  return create_thread(handle, nullptr, routine, argument);
}

int join_c11_thread(pthread_t handle, int* result) {
  const int error = join_thread(handle, nullptr);
  if (result != nullptr) {
    writes(result, sizeof *result);
    *result = static_cast<int>(address_of(thread_of(handle).argument));
  }
  return error;
}

int create_key(pthread_key_t* key, void (*destructor)(void*)) {
  take_turn(&program.key_destructors, Order::kRelaxed);
  writes(key, sizeof *key);
  *key = static_cast<pthread_key_t>(program.key_destructors.size());
  program.key_destructors.push_back(destructor);
  return 0;
}

int delete_key(pthread_key_t key) {
  program.leave_stretch();
  if (key >= program.key_destructors.size()) return EINVAL;
  program.key_destructors[key] = nullptr;
  return 0;
}

void* get_specific(pthread_key_t key) {
  return key < program.self->specific.size() ? program.self->specific[key] : nullptr;
}

int set_specific(pthread_key_t key, void* value) {
  program.leave_stretch();
  if (key >= program.key_destructors.size()) return EINVAL;
  std::vector<void*>& values = program.self->specific;
  if (key >= values.size()) values.resize(key + 1);
  values[key] = value;
  return 0;
}

int at_thread_exit(void (*function)(void*), void* argument) {
  program.leave_stretch();
  program.self->destructors.push_back({function, argument});
  return 0;
}

void at_thread_end(void (*function)(void*), void* argument) {
  program.leave_stretch();
  program.self->destructors.insert(program.self->destructors.begin(), {function, argument});
}

int at_exit(void (*function)(void*), void* argument) {
  take_turn(&program.exit_handlers, Order::kRelaxed);
  program.exit_handlers.push_back({function, argument});
  return 0;
}

void check_status(int status) {
  if (status != 0) program.fail(FaultKind::kCrash, "the program exits with status " + std::to_string(status));
}

void exit_at_once(int status) {
  check_status(status);
  finish(true);
}

void on_failed_assertion(const char* expression) { program.fail(FaultKind::kAssertion, expression); }

// What the program last wrote to its standard error says why, as it does for an uncaught exception.
void on_abort() {
  constexpr std::size_t kMost = 1000;
  std::string_view reason = program.errors;
  reason.remove_prefix(reason.size() - std::min(reason.size(), kMost));
  while (reason.ends_with('\n')) reason.remove_suffix(1);
  program.fail(FaultKind::kCrash, reason.empty() ? "abort() was called" : reason);
}

void on_smashed_stack() { program.fail(FaultKind::kCrash, "a write went past the end of a stack variable"); }

}  // namespace

pid_t thread_number() { return kFirstThreadNumber + program.self->id(); }

[[gnu::noinline]] void run_thread() {
  Thread& self = *program.self;
  self.argument = self.routine(self.argument);
  finish_thread();
}

// Other threads can run on for any time before the process ends, so they are explored to their own ends.
void exit_process(int status) {
  check_status(status);
  program.leave_stretch();
  run_all(program.self->destructors);
  if (!program.exit_handlers.empty()) take_turn(&program.exit_handlers, Order::kRelaxed);
  run_all(program.exit_handlers);
  if (program.runs_main) {
    const std::span<const Address> finalizers = program_modules().front().finalizers;
    for (std::size_t i = finalizers.size(); i-- > 0;) reinterpret_cast<void (*)()>(finalizers[i])();
  }
  finish(true);
}

void add_threads(Interceptors& table) {
  table.event<create_thread>("pthread_create");
  table.event<join_thread>("pthread_join");
  table.event<create_c11_thread>("thrd_create");
  table.event<join_c11_thread>("thrd_join");
  for (const char* name : {"pthread_detach", "thrd_detach"}) table.plain<detach_thread>(name);
  for (const char* name : {"pthread_exit", "thrd_exit"}) table.event<exit_thread>(name);
  for (const char* name : {"pthread_self", "thrd_current"}) table.plain<own_handle>(name);
  table.plain<thread_number>("gettid");
  for (const char* name : {"pthread_key_create", "__pthread_key_create", "tss_create"}) table.event<create_key>(name);
  for (const char* name : {"pthread_key_delete", "tss_delete"}) table.plain<delete_key>(name);
  for (const char* name : {"pthread_getspecific", "tss_get"}) table.plain<get_specific>(name);
  for (const char* name : {"pthread_setspecific", "tss_set"}) table.plain<set_specific>(name);
  for (const char* name : {"sched_yield", "pthread_yield", "thrd_yield", "pthread_setname_np", "pthread_setaffinity_np",
                           "sched_setaffinity", "__cxa_finalize"}) {
    table.plain<just_return<0>>(name);
  }
  table.plain<at_thread_exit>("__cxa_thread_atexit_impl");
  table.plain<at_thread_end>("__fencepost_at_thread_end");
  table.event<at_exit>("__cxa_atexit");
  table.event<exit_process>("exit");
  for (const char* name : {"_exit", "_Exit", "quick_exit"}) table.event<exit_at_once>(name);
  for (const char* name : {"__assert_fail", "__assert"}) table.plain<on_failed_assertion>(name);
  table.plain<on_abort>("abort");
  table.plain<on_smashed_stack>("__stack_chk_fail");
}

FENCEPOST_EXPORT void __fencepost_at_thread_end(void (*function)(void*), void* argument) {
  __cxa_thread_atexit_impl(function, argument, &program);
}

FENCEPOST_EXPORT void __fencepost_fail(const char* message) { on_failed_assertion(message); }

}  // namespace fencepost::checker
