// The policy, on any settings and any history. Demands are served in their order, and a fuller heap or a worse record
// never makes the heuristic less eager.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <fencepost/collector/policy.hpp>

#include "fuzz/bytes.hpp"

namespace {

using namespace fencepost;
using testing::Bytes;
using testing::expect;

std::size_t any_size(Bytes& input) { return input.word() >> input.below(64); }

Series any_series(Bytes& input) {
  constexpr std::size_t kKept = 10;
  Series series;
  std::vector<double> samples(input.below(2 * kKept));
  for (double& sample : samples) series.add(sample = static_cast<double>(any_size(input) >> 16U));
  if (samples.empty()) return series;
  const auto [least, most] = std::ranges::minmax(std::span(samples).last(std::min(samples.size(), kKept)));
  expect(least <= series.mean_plus(0) && series.mean_plus(0) <= most, "the mean lies among the last ten samples");
  expect(series.mean_plus(0) <= series.mean_plus(1) && series.mean_plus(1) <= 2 * most - least,
         "their deviation is at most their range");
  return series;
}

void check_choice(const CollectorConfig& config, const Record& record, Demand demand, HeapUsage heap) {
  const std::optional<Decision> decision = policy::choose(config, record, demand, heap);
  if (demand.shutdown) return expect(decision && decision->event == Event::kShutdown, "shutdown comes first");
  if (demand.full) expect(decision && decision->event == Event::kStartFull, "a full collection is never put off");
  if (demand.allocation_failure) {
    return expect(
        decision && decision->cause == Cause::kAllocationFailure && decision->event != Event::kStartConcurrent,
        "an allocation failure is served in a pause");
  }
  if (demand.full || demand.concurrent) expect(decision && decision->cause == Cause::kExplicit, "requests come next");
  if (!decision) return;
  expect(decision->cause == Cause::kExplicit || demand.allocation, "only allocation wakes the heuristic");
  expect(config.heuristic != Heuristic::kPassive || decision->event == Event::kStartFull, "passive mode only pauses");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  Bytes input(data, size);
  const CollectorConfig config = validated({.heuristic = static_cast<Heuristic>(input.below(4)),
                                            .update_refs = static_cast<UpdateRefs>(input.below(3)),
                                            .degenerate = input.flag(),
                                            .min_free_percent = input.below(101),
                                            .learning_free_percent = input.below(101),
                                            .spike_percent = input.below(101)});
  const Demand demand{input.below(8) == 1, input.flag(), input.flag(), input.flag(), input.flag()};
  const HeapUsage heap{any_size(input), any_size(input)};
  Record record;
  record.counters.concurrent = input.below(8);
  record.counters.peak_used = heap.used;
  record.degenerated_in_a_row = input.below(8);
  record.penalty_percent = input.below(100);
  record.bytes_per_second = any_series(input);
  record.cycle_seconds = any_series(input);
  record.gap_seconds = any_series(input);
  check_choice(config, record, demand, heap);
  Record overdue = record;
  overdue.degenerated_since_full = config.max_degenerated_since_full;
  expect(policy::choose(config, overdue, {.allocation_failure = true}, heap)->event == Event::kStartFull,
         "failures reach a full collection in every mode");

  Record worse = record;
  ++worse.penalty_percent;
  const HeapUsage fuller{std::max(heap.used, any_size(input)), heap.capacity};
  expect(!policy::trigger(config, record, heap) || policy::trigger(config, worse, fuller), "eagerness only grows");
  const bool folds = policy::should_fold_update_refs(config, worse, Cause::kHeuristic, heap.capacity);
  expect(folds == (config.update_refs == UpdateRefs::kFolded), "after a failure, only a setting makes it fold");
  return 0;
}
