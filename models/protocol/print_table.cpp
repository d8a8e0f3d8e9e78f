// Prints the collector's transition table as Promela, for collector.pml, or as the diagram of docs/collector.md.
#include <algorithm>
#include <cstdio>
#include <string>
#include <string_view>

#include <fencepost/collector/transition_table.hpp>

namespace {

using namespace fencepost;

std::string text(auto named) { return std::string(name_of(named)); }

// A macro that holds when `state` is one of those chosen.
std::string state_set(const std::string& name, auto is_chosen) {
  std::string macro = "#define " + name + " (false";
  for (const StateInfo& info : kStates) {
    if (is_chosen(info)) macro += " || state == " + text(info.state);
  }
  return macro + ")\n";
}

std::string define(const std::string& name, unsigned value) {
  return "#define " + name + " " + std::to_string(value) + "\n";
}

std::string promela() {
  std::string out = define("MARKING", PhaseFlags::kMarking) + define("EVACUATING", PhaseFlags::kEvacuating) +
                    define("UPDATING_REFS", PhaseFlags::kUpdatingRefs) + define("FORWARDED", PhaseFlags::kForwarded);
  for (const StateInfo& info : kStates) out += define(text(info.state), static_cast<unsigned>(info.state));
  unsigned number = 0;
  for (const std::string_view event : kEventNames) out += define(std::string(event), ++number);

  out += state_set("BETWEEN_COLLECTIONS", [](auto info) { return is_between_collections(info.state); });
  out += state_set("PAUSED", [](auto info) { return is_pause(info.state); });
  out += state_set("DEGENERATED", [](auto info) { return info.phase == Phase::kDegenerated; });
  out += state_set("CANCELLABLE", [](auto info) { return find_transition(info.state, Event::kCancel) != nullptr; });
  // A kind of work is named after the state that does it in a normal cycle.
  out += "#define WORK (";
  for (const StateInfo& info : kStates) {
    out += "(state == " + text(info.state) + ") * " +
           text(std::ranges::find(kStates, info.work, &StateInfo::work)->state) + " + ";
  }
  out += "0)\n\ninline take() {\n  if\n";
  for (const Transition& row : kTransitions) {
    out += "  :: state == " + text(row.from) + " && event == " + text(row.event) + " -> state = " + text(row.to) +
           "; flags = flags & ~" + std::to_string(row.clears) + " | " + std::to_string(row.sets) + "\n";
  }
  return out + "  :: else -> assert(false)\n  fi\n}\n";
}

std::string mermaid() {
  std::string out = "```mermaid\nstateDiagram-v2\n  [*] --> Idle\n";
  for (const Transition& row : kTransitions) {
    if (row.event == Event::kShutdown && row.from != State::kIdle) continue;
    out += "  " + text(row.from) + " --> " + text(row.to) + (row.event == Event::kDone ? "" : ": " + text(row.event));
    out += "\n";
  }
  out += "  classDef pause stroke-width:4px\n";
  for (const StateInfo& info : kStates) {
    if (is_pause(info.state)) out += "  class " + text(info.state) + " pause\n";
  }
  return out + "```\n";
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view format = argc == 2 ? argv[1] : "";
  if (format != "promela" && format != "mermaid") {
    std::fputs("usage: collector_table promela|mermaid\n", stderr);
    return 2;
  }
  std::fputs((format == "promela" ? promela() : mermaid()).c_str(), stdout);
}
