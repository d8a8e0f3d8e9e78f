#include "models/checker/runtime/search/pace.hpp"

#include <memory>

#include "models/checker/runtime/runtime.hpp"
#include "models/checker/runtime/search/other_times.hpp"

namespace fencepost::checker {

bool depends_on_the_pace(const Graph& graph, const std::vector<Delays>& trials) {
  const std::vector<RecordedStep> steps = record(graph, graph.size());
  const auto other = std::make_unique<Graph>(runtime.options.settings->old_release_sequences);
  // A branch that makes no event shows in the number of plain accesses.
  const auto work_with = [&](Delays delays) {
    runtime.options.pace.delays = delays;
    const bool fits = can_take(steps, *other);
    runtime.options.pace.delays = {};
    return fits ? runtime.state.work : 0;
  };
  const std::uint64_t usual = work_with({});
  return std::ranges::any_of(trials, [&](Delays delays) { return work_with(delays) != usual; });
}

}  // namespace fencepost::checker
