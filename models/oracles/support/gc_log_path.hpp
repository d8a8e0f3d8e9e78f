// Reads a Shenandoah GC log, a JVM's or ours, as a path through the collector's transition table.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fencepost/collector/transition_table.hpp>

namespace fencepost::testing {

// A line that shows the machine in some state.
struct LoggedStep {
  std::size_t line = 0;  // From 0.
  unsigned long gc_id = 0;
  State state = State::kIdle;
  bool upgraded = false;
  bool printed_as_pause = false;
};

struct LogPath {
  std::vector<LoggedStep> steps;
  std::string error;  // Empty if the steps form a path from Idle. A log may stop anywhere.
};

// JDK 25 starts update-refs concurrently, and in some configurations then makes no pause for it.
enum class InitUpdateRefs : bool { kPause, kConcurrent };

namespace gc_log_detail {

// Whether `text` is this phase's line: its name, then a detail in parentheses or a number.
inline bool names(std::string_view text, std::string_view phase) {
  return text.starts_with(phase) && text.size() > phase.size() + 1 && text[phase.size()] == ' ' &&
         std::string_view("(0123456789").find(text[phase.size() + 1]) != std::string_view::npos;
}

inline std::optional<State> state_named(std::string_view text) {
  for (const StateInfo& info : kStates) {
    const std::string_view point = degeneration_point(info.state);
    const std::string phase(name_of(info.phase));
    if (info.phase == Phase::kDegenerated ? !point.empty() && names(text, phase + " (" + std::string(point) + ")")
                                          : !is_between_collections(info.state) && names(text, phase)) {
      return info.state;
    }
  }
  static constexpr std::array<std::pair<std::string_view, State>, 3> kJvmNames{{
      {"Pause Final Roots", State::kReset},                       // Ends an abbreviated cycle in JDK 17,
      {"Concurrent Final Roots", State::kReset},                  // and in JDK 25.
      {"Pause Degenerated GC (Roots)", State::kDegeneratedMark},  // JDK 25, cancelled while marking roots.
  }};
  for (const auto& [name, state] : kJvmNames) {
    if (names(text, name)) return state;
  }
  return std::nullopt;
}

inline bool has_row(State from, State to) {
  return std::ranges::any_of(kTransitions, [&](const Transition& row) { return row.from == from && row.to == to; });
}

// Whether a collection that was last seen in `last` can end, and the next start in `first`.
inline bool can_follow(State last, State first) {
  for (const Transition& row : kTransitions) {
    if (row.from != last) continue;
    if (is_between_collections(row.to) && has_row(row.to, first)) return true;
    // A JVM can be cancelled in one of its extra phases, before it logs the one that we have.
    const Transition* cancel = find_transition(row.to, Event::kCancel);
    if (cancel != nullptr && has_row(cancel->to, first)) return true;
  }
  return false;
}

inline LogPath read_steps(const std::string& log, InitUpdateRefs init_update_refs) {
  LogPath path;
  std::istringstream lines(log);
  bool upgraded = false;
  bool marking_roots = false;
  bool updated_refs = false;
  std::size_t number = 0;
  for (std::string line; std::getline(lines, line); ++number) {
    const std::size_t id_at = line.find("] GC(");
    const std::size_t id_end = line.find(") ", id_at);
    if (id_end == std::string::npos) continue;
    const std::string_view text = std::string_view(line).substr(id_end + 2);
    upgraded = upgraded || text == "Cancelling GC: Upgrade To Full GC" || text == "Degenerated GC upgrading to Full GC";
    if (!text.ends_with("ms")) continue;
    std::optional<State> state = state_named(text);
    if (init_update_refs == InitUpdateRefs::kConcurrent && names(text, "Concurrent Init Update Refs")) {
      state = State::kInitUpdateRefs;
    }
    // A JVM's last step after update-refs is to free the evacuated regions.
    if (updated_refs && names(text, "Concurrent cleanup")) state = State::kReset;
    // JDK 17 has no name for the point `Roots`: it marks again from the start, and calls that outside of a cycle.
    if (marking_roots && state == State::kDegeneratedInitMark) state = State::kDegeneratedMark;
    marking_roots = !state && (marking_roots || names(text, "Concurrent marking roots"));
    if (state) {
      updated_refs = state == State::kUpdateRefs || state == State::kFinalUpdateRefs;
      path.steps.push_back({number, std::stoul(line.substr(id_at + 5)), *state, std::exchange(upgraded, false),
                            text.starts_with("Pause ")});
    } else if (text.starts_with("Pause ")) {
      path.error = "line " + std::to_string(number + 1) + ": unknown pause: " + std::string(text);
      break;
    }
  }
  return path;
}

}  // namespace gc_log_detail

inline LogPath trace_gc_log(const std::string& log, InitUpdateRefs init_update_refs = InitUpdateRefs::kPause) {
  LogPath path = gc_log_detail::read_steps(log, init_update_refs);
  if (path.error.empty() && path.steps.empty()) path.error = "the log shows no collection";
  State last = State::kIdle;
  unsigned long next_id = 0;
  for (const LoggedStep& step : path.steps) {
    if (!path.error.empty()) break;
    const bool degenerated = info_of(step.state).phase == Phase::kDegenerated;
    const bool starts = step.gc_id == next_id;
    const bool follows = starts && last != State::kIdle ? gc_log_detail::can_follow(last, step.state)
                                                        : gc_log_detail::has_row(last, step.state);
    if (!follows || (!starts && step.gc_id + 1 != next_id) || (step.upgraded && !degenerated)) {
      path.error = "line " + std::to_string(step.line + 1) + ": " + std::string(name_of(step.state)) + " of GC(" +
                   std::to_string(step.gc_id) + ") cannot follow " + std::string(name_of(last));
    }
    // One line stands for all of a degenerated pause.
    last = !degenerated ? step.state : step.upgraded ? State::kUpgradedFull : State::kDegeneratedReset;
    next_id = step.gc_id + 1;
  }
  return path;
}

}  // namespace fencepost::testing
