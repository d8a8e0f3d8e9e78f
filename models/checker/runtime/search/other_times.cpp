#include "models/checker/runtime/search/other_times.hpp"

#include <unwind.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <random>

#include "models/checker/engine/sampler.hpp"
#include "models/checker/runtime/process/modules.hpp"
#include "models/checker/runtime/runtime.hpp"

namespace fencepost::checker {
namespace {

// The lowest address of the running thread's own frames.
Address live_stack() {
  Address lowest = 0;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        *static_cast<Address*>(data) = _Unwind_GetCFA(context);
        return executable().code.contains(_Unwind_GetIP(context)) ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &lowest);
  return lowest;
}

// Runs an execution, and keeps what it wrote to single words.
class TimedRun final : public Observer {
 public:
  TimedRun(std::span<const RecordedStep> steps, Nanoseconds shift) {
    const auto graph = std::make_unique<Graph>(runtime.options.settings->old_release_sequences);
    runtime.options.start_time = kUsualStartTime + shift;
    runtime.options.observer = this;
    fits = can_take(steps, *graph);
    runtime.options.observer = nullptr;
    runtime.options.start_time = kUsualStartTime;
    output = runtime.state.library.output;
    for (EventId id = 0; id < graph->size(); ++id) {
      if ((*graph)[id].writes) values.push_back(static_cast<std::uint64_t>((*graph)[id].value));
    }
  }

  void arrived(Thread& /*thread*/) override { keep_last_write(); }
  void allocated(Address /*block*/) override {}
  void noted(Operation /*operation*/, Address /*address*/, std::size_t /*size*/) override {}
  void accessed(Thread& /*thread*/, Address address, std::size_t size, AccessType type) override {
    constexpr std::size_t kMostValues = 1U << 14U;
    keep_last_write();
    if (type == AccessType::kWrite && (size == 4 || size == 8) && values.size() + stack_values.size() < kMostValues) {
      last_write_ = {address, address + size};
    }
  }

  bool fits;
  std::string output;
  std::vector<std::uint64_t> values;
  std::vector<std::uint64_t> stack_values;

 private:
  void keep_last_write() {
    const Range write = std::exchange(last_write_, {});
    // A write is announced before it is made, and by now its frame may be gone and the runtime's be there instead.
    const bool on_stack = layout::stack(running_thread().id()).contains(write.begin);
    const bool is_gone = on_stack && write.begin < live_stack();
    if (write.size() != 0 && !is_gone)
      (on_stack ? stack_values : values)
          .push_back(static_cast<std::uint64_t>(read_memory(write.begin, static_cast<unsigned>(write.size()))));
  }

  Range last_write_;
};

// Whether two words are the same, or the same time in some unit, as integers or as doubles.
bool differ_by(std::uint64_t early, std::uint64_t late, Nanoseconds seconds) {
  const double difference = std::bit_cast<double>(late) - std::bit_cast<double>(early);
  return std::ranges::any_of(std::array<Nanoseconds, 5>{0, 1, 1000, 1'000'000, kSecond}, [&](Nanoseconds units) {
    const auto shift = static_cast<std::uint64_t>(seconds * units);
    return late - early == shift || early - late == shift ||
           std::abs(difference / static_cast<double>(shift) - 1) < 1e-6;
  });
}

}  // namespace

bool can_take(std::span<const RecordedStep> steps, Graph& graph) {
  return Sampler(runtime.scheduler, graph, runtime.options.settings->model).replay(steps) == Run::kEnded &&
         record(graph, graph.size()).size() == steps.size();
}

bool depends_on_the_time(const Graph& graph, std::uint64_t seed) {
  constexpr int kTimes = 6;
  constexpr Nanoseconds kYear = 31'536'000;
  const std::vector<RecordedStep> steps = record(graph, graph.size());
  const TimedRun usual(steps, 0);
  std::mt19937_64 random(seed);
  for (int i = 0; i < kTimes; ++i) {
    // Values can be compared only across whole seconds, since a time may be split into seconds and a fraction.
    const auto seconds = static_cast<Nanoseconds>(1 + random() % kYear);
    const auto fraction = static_cast<Nanoseconds>(i == 0 ? 0 : random() % kSecond);
    const TimedRun later(steps, seconds * kSecond + fraction);
    if (!later.fits || later.output != usual.output) return true;
    const auto is_shifted = [&](std::uint64_t early, std::uint64_t late) { return differ_by(early, late, seconds); };
    if (fraction != 0) continue;
    if (!std::ranges::equal(usual.values, later.values, is_shifted) ||
        usual.stack_values.size() != later.stack_values.size())
      return true;
    // A stack also holds the odd half-finished conversion, but only a generator's state differs throughout.
    constexpr int kLongestOddRun = 32;
    int odd = 0;
    for (std::size_t at = 0; at < usual.stack_values.size() && odd <= kLongestOddRun; ++at) {
      odd = is_shifted(usual.stack_values[at], later.stack_values[at]) ? 0 : odd + 1;
    }
    if (odd > kLongestOddRun) return true;
  }
  return false;
}

}  // namespace fencepost::checker
