// All that an interceptor may ask of the runtime. Each function acts for the thread that called the interceptor.
//
// An interceptor announces its plain accesses with `read` and `write`, before it makes them. If it changes anything
// else, it first calls `note_side_effect`. A round of a loop may pass through it, so whatever it does between two
// events must follow from its arguments, from memory and from the first event.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "models/checker/abi/trace.hpp"
#include "models/checker/engine/action.hpp"
#include "models/checker/runtime/execution/identity.hpp"
#include "models/checker/runtime/execution/time.hpp"
#include "models/checker/runtime/library/event_result.hpp"
#include "models/checker/runtime/library/library_state.hpp"
#include "models/checker/runtime/process/stubs.hpp"

namespace fencepost::checker::context {

// Memory.
void read(const volatile void* address, std::size_t size);
void write(const volatile void* address, std::size_t size);
/// As `read`, where the bytes decide nothing.
void touch(const volatile void* address, std::size_t size);
/// These announce an access and make it, with the marks.
Marked load(const volatile void* address, unsigned size = sizeof(std::uint64_t));
void store(volatile void* address, Marked value, unsigned size = sizeof(std::uint64_t));
void* copy(void* to, const void* from, std::size_t size);
Terms& terms();
void* allocate(std::size_t size, std::size_t alignment = 16, Allocator allocator = Allocator::kMalloc);
void deallocate(void* block, Allocator allocator = Allocator::kMalloc);
/// Zero for an address that `allocate` did not return.
std::size_t allocated_size(const void* block);
/// The program learns that two values differ, or gets a number that depends on one. Each half may be an address or id.
void note_comparison(Value one, Value other);
void note_exposure(Address value);
/// Whether a write there would outlast the execution, as one to an object that a test made before its check would.
bool outlives_execution(const void* address);
/// Whether the object there may have been made by a test, before its check began.
bool predates_search(const void* address);

// Events. `propose` starts the thread's next action, and one of the others waits until it has been performed. Other
// threads may run meanwhile.
Action& propose(Kind kind, Operation operation);
EventResult perform();
/// An object of size zero has no memory.
EventResult perform_at(const volatile void* object, unsigned size);
/// For the program's own atomic operations and fences, whose orders the command may have changed.
EventResult perform_atomic(const volatile void* object, unsigned size);
EventResult last_result();
/// Puts a step in one order with all others on the same key, and returns how many came before. With kRelaxed that
/// implies no synchronisation.
std::uint64_t take_turn(const void* key, Order order);
/// Whether any thread has taken the lock, and not given it back.
bool is_held(const void* lock);
/// The waits on a condition variable that need not have ended, as far as this thread can know.
std::vector<Action> blocked_waits(const void* condition);
/// Asked by a model before it performs events that it did not perform when replay tokens began. False only while a
/// token is replayed that has none of those.
bool takes_revised_steps();

// Loops.
/// Something happens that a loop cannot repeat unnoticed, and that cannot be undone.
void note_side_effect();
/// A loop's state includes the pending action, but no variable of an interceptor. One that keeps a value from one event
/// to a later one must show it in the actions between, in an operand that they do not use.
inline Value hidden_state(std::uint32_t value) { return Value{value} + 1; }
/// The loop that the thread is in stands for a blocking wait.
void note_library_wait();
void note_waiter(const void* object);
/// While true, waking from a wait could only lead the thread back to it.
void set_wake_is_needless(bool needless);
/// Where the interceptor was called from. One that calls back into the program restores this afterwards.
Caller& caller();

// Threads.
ThreadId id();
bool is_concurrent();
ThreadLibraryState& thread_state();
LibraryState& process_state();
/// Null unless the thread has been spawned.
Handle* handle_of(ThreadId thread);
/// The child starts with the kSpawn event that names it.
ThreadId make_child(const Handle& child);
/// Its pthread_t, and the thread that now has one. The latter may not have been spawned.
Address id_value_of(ThreadId thread);
ThreadId holder_of(Address id_value);
/// A later thread may have the id of this one, which has been joined, or is detached and about to finish.
void give_up_id(ThreadId thread, bool at_finish);
/// The threads that one which has finished made.
std::span<const ThreadId> children_of(ThreadId thread);
/// Ends the life of the thread's thread-local variables.
void free_thread_locals();
/// Ends the variables of frames that have been unwound.
void end_frames(Range frames);

// Findings.
[[noreturn]] void fail(FaultKind kind, std::string_view message);
[[noreturn]] void unmodelled(std::string_view what);
[[noreturn]] void exceeds_limit(std::string_view what);
[[noreturn]] void nondeterministic(std::string_view why);
/// Adds a line to the counterexample for something that is no event.
void note_for_trace(Operation operation);

// The search.
/// False if only a test's body is checked, in a process that has already started.
bool runs_main();
bool volatile_is_atomic();
/// What a futex wake of at most so many threads returns.
Marked wake_count(std::uint32_t asked);
std::uint8_t input_byte(std::uint8_t index);

}  // namespace fencepost::checker::context
