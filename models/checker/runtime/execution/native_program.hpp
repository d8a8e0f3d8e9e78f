// The checked program, run natively. Each thread is a fiber that stops at every action until the engine answers.
//
// The engine calls the first group of functions from the scheduler's context. Interceptors call the second from the
// fiber of the running thread.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "models/checker/abi/channel.hpp"
#include "models/checker/engine/load_buffering.hpp"
#include "models/checker/engine/program.hpp"
#include "models/checker/runtime/execution/execution_snapshots.hpp"
#include "models/checker/runtime/execution/thread.hpp"
#include "models/checker/runtime/search/pace.hpp"
#include "models/checker/runtime/search/wake_counts.hpp"

namespace fencepost::checker {

/// Why the program ended the search, or at least the pass.
struct Halt {
  FaultKind fault = FaultKind::kNone;
  Gap::Cause gap = Gap::Cause::kNone;
  std::string message;
  ThreadId thread = 0;
  CallStack stack{};

  // For a race or an invalid access.
  Address address = 0;
  unsigned size = 0;
  AccessType type = AccessType::kRead;
  Shadow::Record earlier{};
};

/// Watches one execution closely, to explain it.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void arrived(Thread& thread) = 0;
  virtual void accessed(Thread& thread, Address address, std::size_t size, AccessType type) = 0;
  virtual void allocated(Address block) = 0;
  /// Something that is no event, but that a reader of the trace needs to know.
  virtual void noted(Operation operation, Address address, std::size_t size) = 0;
};

class NativeProgram final : public Program {
 public:
  /// What the running thread's results are used for.
  enum class Purpose : std::uint8_t {
    kSearch,
    kWhatIf,  ///< To see what it would do with other values. Nothing that it meets is a finding.
  };

  void prepare(const Settings& settings, Lessons& lessons, void* (*main_routine)(void*));
  void begin_pass();

  bool replay(const Graph& graph, EventId count) override;
  bool resume(const Graph& graph, EventId count, EventId unchanged) override;
  bool perform(const Graph& graph) override;
  void retract(ThreadId id) override;

  /// Whether the onward write changes or vanishes if the read returns `value`.
  bool depends(const Graph& graph, const BufferedLoad& race, Value value);

  [[nodiscard]] EventId performed_events() const { return cursor_; }
  /// What this execution has cost so far, in plain accesses.
  [[nodiscard]] std::uint64_t work() const { return work_; }

  /// Starts the running thread's next action.
  Action& propose(Kind kind, Operation operation) {
    self->operation = operation;
    self->object = nullptr;
    Action& action = pending_[self->id()].action;
    // Building it in place spares a copy that would stall on its narrow fields.
    std::memset(static_cast<void*>(&action), 0, sizeof action);
    action.kind = kind;
    return action;
  }
  /// Says where it takes place, and checks it against plain accesses. An object of size zero has no memory.
  void locate(Action& action, Address address, unsigned size);
  /// Waits until it has been performed. The thread's `value`, `succeeded` and `variant` then say how.
  void act();

  void access(Address address, std::size_t size, AccessType type) {
    if (self->careful) return access_carefully(address, size, type);
    check_range(address, size, type, false);
  }
  /// The same, for a thread that is not `careful` and an access within one word.
  void check_word(Address address, std::size_t size, AccessType type, bool sizes_may_differ);
  void check_successful_cas();

  /// The running thread does something that a loop cannot repeat unnoticed, and that cannot be undone.
  void leave_stretch() {
    if (self->careful) leave_careful_stretch();
    self->stretch.start = self->performed();
  }

  /// Sees the thread's last volatile access through, if there is one.
  void settle() {
    if (self->volatile_access.size != 0) settle_volatile();
  }
  void access_volatile(Address address, unsigned size, bool writes);

  ThreadId make_child(void* (*routine)(void*), void* argument);

  [[noreturn]] void fail(FaultKind kind, std::string_view message);
  [[noreturn]] void give_up(Gap::Cause cause, std::string_view message);
  /// Stops the running thread for good, while the others go on. The search can then prove nothing.
  [[noreturn]] void cut(Gap::Cause cause, std::string_view message);
  [[noreturn]] void cut_endless_loop();
  /// Records such a gap, and goes on.
  void note_gap(Gap::Cause cause, std::string_view message);

  /// Whether some other thread may be running, as far as the running one knows.
  [[nodiscard]] bool is_concurrent() const { return concurrent_; }
  /// Whether the running thread is trying another way through a loop, and will be put back afterwards.
  [[nodiscard]] bool is_rewound() const { return purpose == Purpose::kWhatIf && self->stretch.watched; }
  [[nodiscard]] const Graph& graph() const { return *graph_; }
  [[nodiscard]] const Settings& settings() const { return *settings_; }
  [[nodiscard]] Lessons& lessons() const { return *lessons_; }
  [[nodiscard]] ThreadSet spawned() const { return spawned_; }
  [[nodiscard]] const Action& pending_action(ThreadId id) const { return pending_[id].action; }

  Thread* self = nullptr;  ///< The running thread. Null in the scheduler's context.
  Purpose purpose = Purpose::kSearch;
  std::array<Thread, kMaxThreads> threads;
  Snapshot snapshot;
  Shadow shadow{snapshot};
  Locations locations;
  Observer* observer = nullptr;
  Halt halt;
  Halt gap;                 ///< The first that did not halt the search.
  std::uint64_t steps = 0;  ///< Grows as long as no thread is in an endless loop.

  bool met_endless_loop = false;
  bool is_overdue = false;  ///< The running thread is in one, and must stop at its next access.

  // How the program is run.
  bool runs_main = true;  ///< Rather than a test's body, in a process that has already started.
  bool reuses_memory = false;
  Nanoseconds epoch = kEpoch;
  Pace pace;

  // The state of the process, which starts afresh with each execution. Each part is named in `reset` and `transfer`.
  std::string output;
  std::string errors;
  std::vector<Callback> exit_handlers;
  std::vector<void (*)(void*)> key_destructors;
  std::vector<Range> reusable;  ///< Blocks that a real allocator would have handed out again.
  WakeCounts wake_counts;
  ThreadSet clock_readers = 0;
  bool missed_a_deadline = false;  ///< A wait that was to end early found that its time had passed.
  bool random_is_seeded = false;

 private:
  friend class Rounds;
  friend class Savepoints;

  // A loop that goes on only by spurious failures, spurious wake-ups and stale reads is given this much patience.
  static constexpr int kPatience = 2400;
  static constexpr int kSpuriousStep = 100;
  static constexpr std::uint64_t kWorkOfEvent = 4;

  void start(ThreadId id) override;
  void reset();
  void begin_run();
  bool catch_up(EventId count);
  template <class Archive>
  void transfer(Archive& archive, ThreadSet finished);
  void launch(Thread& thread);
  void run(Thread& thread);
  void switch_to(Thread& next);
  void suspend();
  [[noreturn]] void stop();
  void dispatch(Thread& me);
  void report_divergence(const Thread& thread);
  bool deliver(Thread& thread, EventId id);
  void apply(Thread& thread, const Event& event, EventId id);
  bool step(Thread& thread, EventId id);
  bool review(Thread& thread);
  [[nodiscard]] bool is_at_its_end(const Thread& thread) const;
  bool needs_checkpoint(Thread& thread) { return watches_any_ && is_in_watched_loop(thread); }
  bool is_in_watched_loop(Thread& thread);
  bool& watched(Address site) { return watched_sites_[site * 0x9e3779b97f4a7c15U >> 52U]; }
  void check_bounds();
  void update_concurrency();

  void check_range(Address address, std::size_t size, AccessType type, bool sizes_may_differ);
  void check_atomic(Address address, unsigned size, bool writes);
  void check_mixed_sizes(const Action& action);
  void log(Address address, std::size_t size, AccessType type);
  void access_carefully(Address address, std::size_t size, AccessType type);
  void leave_careful_stretch();
  void update_care(Thread& thread) const;
  void settle_volatile();
  [[noreturn]] void clash(Address address, std::size_t size, AccessType type, const Shadow::Record& earlier);

  const Settings* settings_ = nullptr;
  Lessons* lessons_ = nullptr;
  void* (*main_routine_)(void*) = nullptr;
  Fiber scheduler_;
  const Graph* graph_ = nullptr;
  EventId cursor_ = 0;  // The next event to perform.
  EventId end_ = 0;     // Where fibers must stop handing over to each other.
  ThreadSet made_ = 0;
  ThreadSet spawned_ = 0;
  ThreadSet unjoined_ = 0;
  bool concurrent_ = false;
  bool halted_ = false;
  bool extending_ = false;
  Savepoints savepoints_;
  bool saves_ = false;
  std::uint64_t work_ = 0;
  Thread* to_review_ = nullptr;
  EventId overwritten_ = kNoEvent;  // What the latest `perform` took the place of in memory.
  Locations::Object* last_object_ = nullptr;
  bool watches_any_ = false;
  std::array<bool, 4096> watched_sites_{};  // Where a loop's checkpoints must begin.
  std::vector<Address> bounded_loops_;
};

[[gnu::always_inline]] inline void NativeProgram::check_word(Address address, std::size_t size, AccessType type,
                                                             bool sizes_may_differ) {
  ++work_;
  const Address word = address & ~Address{7};
  const auto bytes = static_cast<std::uint8_t>(((1U << size) - 1U) << (address - word));
  if (const Shadow::Record* earlier = shadow.access(word, bytes, type, self->accessor, sizes_may_differ)) {
    clash(address, size, type, *earlier);
  }
  if (!concurrent_ || (self->arena.is_unpublished(address) && !reuses_memory)) return;
  std::uint32_t evidence = 0;
  if (is_write(type) == is_atomic(type)) evidence = is_atomic(type) ? kAtomicallyWritten : kPlainlyRead;
  if (is_write(type) && !is_atomic(type)) {
    const Event& context = (*graph_)[self->context];
    evidence =
        context.causes.within(context.happens_before, graph_->width()) ? kOverwritten : kOverwritten | kLooselyWritten;
  }
  if ((bytes & 0x0fU) != 0) lessons_->note_access(word, self->id(), evidence);
  if ((bytes & 0xf0U) != 0) lessons_->note_access(word + 4, self->id(), evidence);
}

extern NativeProgram program;

void capture_stack(CallStack& stack);

}  // namespace fencepost::checker
