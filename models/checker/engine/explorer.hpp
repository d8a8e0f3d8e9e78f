// Visits every consistent execution graph of a program once, depth first, in memory that grows with the length of an
// execution and not with their number. The algorithm is TruSt, with one addition for waiting.
//
// A read that would block, or only send its thread round an idle loop, is not kept. If it saw an old write, the
// branch is dropped, since that read could never be revisited. If it saw the newest, a kPark takes its place, and the
// read is tried again when there is a write that it has not been offered.
#pragma once

#include <cstdint>
#include <vector>

#include "models/checker/engine/revisits.hpp"
#include "models/checker/engine/stepper.hpp"

namespace fencepost::checker {

class Explorer {
 public:
  /// The graph must be empty.
  Explorer(Program& program, Graph& graph, Model model) : stepper_(program, graph, model), graph_(graph) {}

  /// Moves the graph to the start of the next branch. Returns false when the search is over.
  bool next_branch();

  /// Runs the program into that branch, and on until no thread can take a step.
  Run run();

  /// The number of leading events that have stayed as they are since the last call.
  EventId take_unchanged();

  /// A search is shared by copying it, and having one copy keep the even half of what is left, the other the odd.
  [[nodiscard]] bool can_split() const;
  void keep_half(bool odd);

  /// The estimated share of the whole search that this explorer has finished since the last call.
  double take_progress();

 private:
  struct Branch {
    enum Type : std::uint8_t { kAdd, kPark, kRevisit, kRestore };
    Action action;
    Decision decision;
    EventId position;  // How many events of the graph come before it.
    EventId read;      // kRevisit only.
    Type type;
    ThreadId thread;
    float share;
  };

  bool enter(const Branch& branch);
  bool enter_revisit(const Branch& branch);
  void open(Branch::Type type, ThreadId thread, const Action& action, const Decision& decision);
  bool open_steps(ThreadId thread, const Action& action);
  void open_revisits(EventId position, ThreadId thread, const Action& write, EventId source);
  bool enter_sibling();
  Run finish_step();
  void drop_needless_sleep(ThreadId thread, const Round& round);
  void note_change(EventId position);
  void share_out();

  Stepper stepper_;
  Graph& graph_;
  RevisitStack cuts_;
  std::vector<Branch> branches_;
  std::vector<Revisit> found_;
  bool begun_ = false;
  EventId unchanged_ = 0;
  EventId unchanged_since_run_ = 0;
  std::size_t shared_out_ = 0;  // The branches below this have their share.
  double share_ = 1;
  double progress_ = 0;
};

}  // namespace fencepost::checker
