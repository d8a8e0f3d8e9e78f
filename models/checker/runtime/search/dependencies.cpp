#include "models/checker/runtime/search/dependencies.hpp"

#include "models/checker/runtime/runtime.hpp"

namespace fencepost::checker {

bool depends(const Graph& graph, const BufferedLoad& race, Value value) {
  const Event& onward = graph[race.onward];
  Scheduler& scheduler = runtime.scheduler;
  const Halts& halts = runtime.halts;
  scheduler.replay(graph, 0);
  runtime.options.what_if = true;
  bool differs = false;
  for (EventId id = 0; id <= race.onward && !halts.halted(); ++id) {
    const Event& event = graph[id];
    if (!event.in(onward.porf)) continue;
    Thread& thread = runtime.state.threads[event.thread];
    const Action& action = scheduler.next(event.thread).action;
    if (halts.halted()) break;
    const bool affected = event.thread == onward.thread && id > race.read;
    // Another address or another path orders all later writes. Another value orders only the write that takes it.
    const bool elsewhere = action.kind != event.action.kind || action.location != event.action.location;
    if (elsewhere || id == race.onward) {
      differs =
          affected && (elsewhere || action.operand != event.action.operand || action.expected != event.action.expected);
      break;
    }
    scheduler.apply(thread, id);
    if (id == race.read) thread.result.value = value;
    if ((affected || id == race.read) && action.op == Op::kCas && !action.internal) {
      thread.result.succeeded = thread.result.value == action.expected && event.decision.variant != kSpurious;
    }
    if (event.action.kind != Kind::kFinish) scheduler.run(thread);
  }
  runtime.options.what_if = false;
  // A bad address shows a dependency too. A failed assertion does not, since release builds have none.
  return differs || (halts.halted() && halts.halt().thread == onward.thread && halts.halt().fault == FaultKind::kCrash);
}

}  // namespace fencepost::checker
