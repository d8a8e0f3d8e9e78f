#include "models/checker/runtime/search/mixed_size_words.hpp"

#include <bit>
#include <memory>

#include "models/checker/runtime/search/findings.hpp"

namespace fencepost::checker {
namespace {

// A step whose source is at another address shows that the two are parts of one word: the smallest that holds both.
std::optional<MixedSizeWord> word_shown_by(const RecordedStep& step, const Graph& graph) {
  if ((graph.spawned() & ~graph.finished() & only(step.thread)) == 0 || step.decision.source == kNoEvent)
    return std::nullopt;
  const Action& action = runtime.scheduler.next(step.thread).action;
  const Action& source = graph[step.decision.source].action;
  if (!action.accesses() || !source.accesses() || action.location == source.location) return std::nullopt;
  const Address address = runtime.state.locations.address(action);
  const Address apart = address ^ runtime.state.locations.address(source);
  const Address size = std::bit_ceil(std::max<Address>({apart + 1, action.size, source.size}));
  return size <= sizeof(Value) ? std::optional(MixedSizeWord{address & ~(size - 1), size}) : std::nullopt;
}

}  // namespace

void relocate_mixed_size_words(const Recording& recording, SearchAssumptions& assumptions) {
  auto& words = assumptions.mixed_size_words;
  if (words.size() == 0) return;
  run_as_recorded(recording);
  // Accesses of two sizes that overlap add their word by themselves, and ask to start again.
  const auto try_steps = [&] {
    const auto graph = std::make_unique<Graph>(runtime.options.settings->old_release_sequences);
    runtime.scheduler.begin_pass();
    const Run run = Sampler(runtime.scheduler, *graph, runtime.options.settings->model).replay(recording.steps);
    const auto taken = static_cast<std::size_t>(graph->size());
    if (run == Run::kAbandoned && taken < recording.steps.size()) {
      if (const auto word = word_shown_by(recording.steps[taken], *graph)) words.add(*word);
    }
    return !assumptions.start_again.exchange(false) && run != Run::kAbandoned;
  };
  if (try_steps()) return;
  words.clear();
  for (std::size_t known = 0; !try_steps() && words.size() > known;) known = words.size();
}

}  // namespace fencepost::checker
