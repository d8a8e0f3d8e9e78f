// Builds single executions, with no revisits, from decisions that come from elsewhere: a random generator, a fuzzer
// or a recording. Every consistent execution can be built this way, but a sample proves nothing.
#pragma once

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
  /// A number below `count`. Zero is the ordinary choice: the newest write, and nothing spurious.
  virtual std::size_t option(std::size_t count) = 0;
  /// The thread has gone round an idle loop, so others should run first.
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
std::vector<RecordedStep> record(const Graph& graph, EventId count);

class Sampler {
 public:
  Sampler(Program& program, Graph& graph, Model model) : stepper_(program, graph, model), graph_(graph) {}

  Run sample(Chooser& chooser);

  /// Takes the recorded steps, and then ordinary ones until the end. kAbandoned: the steps do not fit the program.
  Run replay(std::span<const RecordedStep> steps);

 private:
  Run extend(Chooser& chooser, bool keep_sleepers);
  bool step(ThreadId thread, Chooser& chooser);
  [[nodiscard]] bool is_notified(ThreadId thread) const;

  Stepper stepper_;
  Graph& graph_;
  std::vector<Decision> decisions_;
};

}  // namespace fencepost::checker
