// Explains one execution. A search keeps no call stacks, so the execution is run again under this observer.
#pragma once

#include <array>
#include <optional>
#include <unordered_map>
#include <vector>

#include "models/checker/engine/load_buffering.hpp"
#include "models/checker/runtime/runtime.hpp"

namespace fencepost::checker {

class Tracer final : public Observer {
 public:
  /// `halt` is the race or invalid access that the execution is known to end in, if it does.
  explicit Tracer(Halt halt) : halt_(std::move(halt)) { runtime.options.observer = this; }
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  ~Tracer() override { runtime.options.observer = nullptr; }

  void arrived(Thread& thread) override;
  void accessed(Thread& thread, Address address, std::size_t size, AccessType type) override;
  void allocated(Address block) override { capture_stack(allocations_[block]); }

  void noted(Operation operation, Address address, std::size_t size) override;
  void read_clock(std::int64_t elapsed, std::int64_t shown) override;

  /// Fills in all but the trace's kind and message.
  void write_trace(const Graph& graph, Trace& trace) const;

  [[nodiscard]] Step describe(const Graph& graph, EventId id) const;

  [[nodiscard]] const CallStack& allocation_of(Address block) const { return allocations_.at(block); }

 private:
  struct Frame {
    Address pc;
    Address stack_pointer;
    Address frame_pointer;
  };
  struct Note {
    Step step;
    EventId position;
    int epoch;
    std::uint64_t turn;  // Scheduler::steps, which stands still while a thread runs.
  };
  struct Access {
    Step step;
    EventId position;  // How many events had been performed.
    int epoch;
    bool atomic;
  };

  [[nodiscard]] Step step_at(const Thread& thread, Operation operation, Address address, std::size_t size);
  [[nodiscard]] Place place_of(Address address, std::size_t size) const;
  [[nodiscard]] Step stuck_step(const Graph& graph, ThreadId thread) const;

  Halt halt_;
  std::array<std::vector<Step>, kMaxThreads> arrivals_;  // By the index of the event.
  std::array<std::vector<Frame>, kMaxThreads> frames_;
  std::unordered_map<Address, CallStack> allocations_;
  std::vector<Note> notes_;
  std::optional<Access> earlier_;
  std::optional<Access> later_;
  std::uint64_t earlier_steps_ = 0;
};

}  // namespace fencepost::checker
