// Builds single executions, with no revisits, from decisions that come from elsewhere: a random generator, a fuzzer
// or a recording. Every consistent execution can be built this way, but a sample proves nothing.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include "models/checker/engine/stepper.hpp"

namespace fencepost::checker {

class Chooser {
 public:
  virtual ~Chooser() = default;
  /// Called before each execution, with the length of the one before.
  virtual void begin(EventId last_length) = 0;
  /// A member of `ready`, which is not empty.
  virtual ThreadId thread(ThreadSet ready) = 0;
  /// A number below `count`, which is at least two. Zero is the ordinary choice: the newest write, and nothing
  /// spurious.
  virtual std::size_t option(std::size_t count) = 0;
  /// The thread seems to be waiting for another, so others should run first.
  virtual void yield(ThreadId thread) = 0;
};

/// Priority scheduling (Burckhardt, Kothari, Musuvathi and Nagarakatte, ASPLOS 2010): the ready thread with the highest
/// random priority runs, and at a few random points it drops to the lowest.
class PriorityChooser final : public Chooser {
 public:
  explicit PriorityChooser(std::uint64_t seed) : random_(seed) {}
  void begin(EventId last_length) override;
  ThreadId thread(ThreadSet ready) override;
  std::size_t option(std::size_t count) override;
  void yield(ThreadId thread) override { priorities_[thread] = --lowest_; }

 private:
  bool one_in(std::uint64_t n) { return random_() % n == 0; }

  std::mt19937_64 random_;
  std::array<std::int64_t, kMaxThreads> priorities_{};
  std::int64_t lowest_ = 0;
  std::uint64_t change_rarity_ = 1;
  std::uint64_t stale_rarity_ = 1;
};

struct RecordedStep {
  ThreadId thread;
  Decision decision;
};

/// The decisions behind a graph's first `count` events, without its parks.
std::vector<RecordedStep> record(const Graph& graph, EventId count, bool (*is_kept)(const Event&) = nullptr);

class Sampler {
 public:
  Sampler(Program& program, Graph& graph, Model model) : stepper_(program, graph, model), graph_(graph) {}

  /// Until the program gets stuck in loops, the execution follows from the chooser and the graph alone, and not from
  /// what a search has learnt about those loops. So the same choices give the same execution in another process.
  Run sample(Chooser& chooser);

  /// Takes the recorded steps, and then ordinary ones until the end. kAbandoned: the steps do not fit the program.
  Run replay(std::span<const RecordedStep> steps);

 private:
  enum class Loops : std::uint8_t { kKeep, kTakeBack };

  Run wander(Chooser& chooser);
  void follow_waits(Chooser& chooser);
  Run wind_down(Chooser& chooser, bool keep_sleepers);
  bool step(ThreadId thread, Chooser& chooser, Loops loops);
  bool leave_asleep(ThreadSet asleep);
  [[nodiscard]] bool is_notified(ThreadId thread) const;

  Stepper stepper_;
  Graph& graph_;
  std::vector<Decision> decisions_;
  ThreadSet waiting_ = 0;  // In a wait, and given no reason yet to end it.
  std::array<LocationId, kMaxThreads> waits_on_{};
};

}  // namespace fencepost::checker
