// Tests whether a write depends on a read, by running their thread again with another value.
#include "models/checker/runtime/execution/native_program.hpp"

namespace fencepost::checker {

bool NativeProgram::depends(const Graph& graph, const BufferedLoad& race, Value value) {
  const Event& onward = graph[race.onward];
  graph_ = &graph;
  reset();
  purpose = Purpose::kWhatIf;
  bool differs = false;
  for (EventId id = 0; id <= race.onward && !halted_; ++id) {
    const Event& event = graph[id];
    if (!event.in(onward.causes)) continue;
    Thread& thread = threads[event.thread];
    const Action& action = next(event.thread).action;
    if (halted_) break;
    const bool affected = event.thread == onward.thread && id > race.read;
    // Another address or another path orders all later writes. Another value orders only the write that takes it.
    const bool elsewhere = action.kind != event.action.kind || action.location != event.action.location;
    if (elsewhere || id == race.onward) {
      differs =
          affected && (elsewhere || action.operand != event.action.operand || action.expected != event.action.expected);
      break;
    }
    apply(thread, event, id);
    if (id == race.read) thread.value = value;
    if ((affected || id == race.read) && action.op == Op::kCas && !action.internal) {
      thread.succeeded = thread.value == action.expected && event.decision.variant != kSpurious;
    }
    if (event.action.kind != Kind::kFinish) run(thread);
  }
  purpose = Purpose::kSearch;
  // A bad address shows a dependency too. A failed assertion does not, since release builds have none.
  return differs || (halted_ && halt.thread == onward.thread && halt.fault == FaultKind::kCrash);
}

}  // namespace fencepost::checker
