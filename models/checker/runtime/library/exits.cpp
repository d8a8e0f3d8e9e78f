// The ends of threads and of the process, and the destructors and handlers that run then.
#include <pthread.h>
#include <unwind.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <new>
#include <string>
#include <utility>

#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/library/threads.hpp"
#include "models/checker/runtime/process/modules.hpp"

namespace fencepost::checker {
namespace {

// A process that was running before the search began has keys of its own, whose destructors are not known.
pthread_key_t first_key() { return context::runs_main() ? 0 : PTHREAD_KEYS_MAX; }

// Stands in place of a deleted key's destructor.
void deleted_key(void* /*value*/) {}

bool is_key(pthread_key_t key) {
  const auto& destructors = context::process_state().key_destructors;
  return key < first_key() || (key - first_key() < destructors.size() && destructors[key - first_key()] != deleted_key);
}

int create_key(pthread_key_t* key, void (*destructor)(void*)) {
  auto& destructors = context::process_state().key_destructors;
  context::take_turn(&destructors, Order::kRelaxed);
  if (destructors.size() == PTHREAD_KEYS_MAX) context::exceeds_limit("the program makes more than 1,024 keys");
  context::write(key, sizeof *key);
  *key = first_key() + static_cast<pthread_key_t>(destructors.size());
  destructors.push_back(destructor);
  return 0;
}

int delete_key(pthread_key_t key) {
  context::note_side_effect();
  if (!is_key(key)) return EINVAL;
  if (key >= first_key()) context::process_state().key_destructors[key - first_key()] = deleted_key;
  return 0;
}

void* get_specific(pthread_key_t key) {
  const std::vector<void*>& values = context::thread_state().specific;
  return key < values.size() && is_key(key) ? values[key] : nullptr;
}

int set_specific(pthread_key_t key, void* value) {
  context::note_side_effect();
  if (!is_key(key)) return EINVAL;
  std::vector<void*>& values = context::thread_state().specific;
  if (key >= values.size()) values.resize(key + 1);
  values[key] = value;
  return 0;
}

void destroy_specific_values() {
  std::vector<void*>& values = context::thread_state().specific;
  for (int round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS; ++round) {
    for (std::size_t key = first_key(); key < values.size(); ++key) {
      void* const value = std::exchange(values[key], nullptr);
      const auto destructor = context::process_state().key_destructors[key - first_key()];
      if (value != nullptr && destructor != nullptr) destructor(value);
    }
  }
}

void run_all(std::vector<Callback>& callbacks) {
  while (!callbacks.empty()) {
    const Callback callback = callbacks.back();
    callbacks.pop_back();
    callback.function(callback.argument);
  }
}

int at_thread_exit(void (*function)(void*), void* argument) {
  context::note_side_effect();
  context::thread_state().destructors.push_back({function, argument});
  return 0;
}

void at_thread_end(void (*function)(void*), void* argument) {
  context::note_side_effect();
  std::vector<Callback>& destructors = context::thread_state().destructors;
  destructors.insert(destructors.begin(), {function, argument});
}

int at_exit(void (*function)(void*), void* argument) {
  std::vector<Callback>& handlers = context::process_state().exit_handlers;
  context::take_turn(&handlers, Order::kRelaxed);
  handlers.push_back({function, argument});
  return 0;
}

[[noreturn]] void finish(bool ends_process) {
  context::propose(Kind::kFinish, Operation::kFinish).all = ends_process;
  context::caller() = {};
  context::perform();
  __builtin_unreachable();
}

void exit_thread(void* result) {
  context::note_side_effect();
  context::handle_of(context::id())->argument = result;
  if (context::id() == 0 && context::takes_revised_steps()) exit_after_the_last_thread();
  auto* unwinding = new (context::allocate(sizeof(_Unwind_Exception))) _Unwind_Exception{};
  const auto stop_at_root = [](int, _Unwind_Action, _Unwind_Exception_Class, _Unwind_Exception* itself,
                               _Unwind_Context* frame, void* lowest) {
    if (_Unwind_GetRegionStart(frame) != reinterpret_cast<Address>(&run_thread)) return _URC_NO_REASON;
    context::deallocate(itself);
    context::end_frames({address_of(lowest), _Unwind_GetCFA(frame)});
    finish_thread();
  };
  _Unwind_ForcedUnwind(unwinding, stop_at_root, __builtin_frame_address(0));
  finish_thread();
}

void check_status(int status) {
  if (status != 0) context::fail(FaultKind::kCrash, "the program exits with status " + std::to_string(status));
}

void exit_at_once(int status) {
  check_status(status);
  context::thread_state().exits_from = context::caller();
  finish(true);
}

void on_exit_call(int status) {
  context::thread_state().exits_from = context::caller();
  exit_process(status);
}

void on_failed_assertion(const char* expression) { context::fail(FaultKind::kAssertion, expression); }

// What the program last wrote to its standard error says why, as it does for an uncaught exception.
void on_abort() {
  constexpr std::size_t kMost = 1000;
  std::string_view reason = context::process_state().errors;
  reason.remove_prefix(reason.size() - std::min(reason.size(), kMost));
  while (reason.ends_with('\n')) reason.remove_suffix(1);
  context::fail(FaultKind::kCrash, reason.empty() ? "abort() was called" : reason);
}

void on_smashed_stack() { context::fail(FaultKind::kCrash, "a write went past the end of a stack variable"); }

}  // namespace

void finish_thread() {
  run_all(context::thread_state().destructors);
  destroy_specific_values();
  if (std::ranges::any_of(context::thread_state().held_locks, &HeldLock::is_standard)) {
    context::fail(FaultKind::kCrash, "a thread ends while it holds a mutex, which C++ forbids");
  }
  context::free_thread_locals();
  context::caller() = {};
  context::give_up_id(context::id(), true);
  finish(false);
}

// Other threads can run on for any time before the process ends, so they are explored to their own ends.
void exit_process(int status) {
  check_status(status);
  context::note_side_effect();
  run_all(context::thread_state().destructors);
  std::vector<Callback>& handlers = context::process_state().exit_handlers;
  if (!handlers.empty()) context::take_turn(&handlers, Order::kRelaxed);
  run_all(handlers);
  const std::span<const Address> finalizers = executable().finalizers;
  for (std::size_t i = context::runs_main() ? finalizers.size() : 0; i-- > 0;)
    reinterpret_cast<void (*)()>(finalizers[i])();
  finish(true);
}

void add_exits(Interceptors& table) {
  table.event({"pthread_key_create", "__pthread_key_create", "tss_create"}, create_key);
  table.plain({"pthread_key_delete", "tss_delete"}, delete_key);
  table.plain({"pthread_getspecific", "tss_get"}, get_specific);
  table.plain({"pthread_setspecific", "tss_set"}, set_specific);
  table.plain({"__cxa_thread_atexit_impl"}, at_thread_exit);
  table.plain({"__fencepost_at_thread_end"}, at_thread_end);
  table.event({"__cxa_atexit"}, at_exit);
  table.plain({"__cxa_finalize"}, just_return<0>);
  table.event({"pthread_exit", "thrd_exit"}, exit_thread);
  table.event({"exit"}, on_exit_call);
  table.event({"_exit", "_Exit", "quick_exit"}, exit_at_once);
  table.plain({"__assert_fail", "__assert", "__fencepost_fail"}, on_failed_assertion);
  table.plain({"abort"}, on_abort);
  table.plain({"__stack_chk_fail"}, on_smashed_stack);
}

}  // namespace fencepost::checker
