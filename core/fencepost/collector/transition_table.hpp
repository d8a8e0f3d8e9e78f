// The collector's state machine as plain data. The control thread, the SPIN model and the diagram all read this table.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <fencepost/timing/phase.hpp>

namespace fencepost {

// What barriers must do. The first three are phase flags, and are clear when the collector is idle.
struct PhaseFlags {
  static constexpr std::uint8_t kMarking = 1;
  static constexpr std::uint8_t kEvacuating = 2;
  static constexpr std::uint8_t kUpdatingRefs = 4;
  // Some references may lead to an old copy. This outlives a cycle that leaves update-refs to the next marking.
  static constexpr std::uint8_t kForwarded = 8;

  std::uint8_t bits = 0;

  constexpr bool marking() const { return (bits & kMarking) != 0; }
  constexpr bool evacuating() const { return (bits & kEvacuating) != 0; }
  constexpr bool updating_refs() const { return (bits & kUpdatingRefs) != 0; }
  constexpr bool forwarded() const { return (bits & kForwarded) != 0; }
};

enum class State : std::uint8_t {
  kIdle,
  kInitMark,
  kMark,
  kFinalMark,
  kEvacuate,
  kInitUpdateRefs,
  kUpdateRefs,
  kFinalUpdateRefs,
  kReset,
  kCancelledMark,
  kCancelledEvacuate,
  kCancelledUpdateRefs,
  kDegeneratedInitMark,
  kDegeneratedMark,
  kDegeneratedFinalMark,
  kDegeneratedEvacuate,
  kDegeneratedInitUpdateRefs,
  kDegeneratedUpdateRefs,
  kDegeneratedFinalUpdateRefs,
  kDegeneratedReset,
  kUpgradedFull,
  kFull,
  kStopped,
};

enum class Event : std::uint8_t {
  kStartConcurrent,
  kStartDegenerated,
  kStartFull,
  kDone,
  kAbbreviate,  // Final mark found nothing worth evacuating.
  kFold,        // Evacuation is done, and the next marking will update references.
  kCancel,      // An allocation failed, or a worker did.
  kUpgrade,     // A degenerated collection could not finish a step, or freed too little.
  kShutdown,    // Shutdown was asked for, or the heap threw.
};

inline constexpr std::array kEventNames =
    std::to_array<std::string_view>({"StartConcurrent", "StartDegenerated", "StartFull", "Done", "Abbreviate", "Fold",
                                     "Cancel", "Upgrade", "Shutdown"});

// The member of `Heap` that a state calls.
enum class Work : std::uint8_t {
  kNone,
  kInitMark,
  kMark,
  kFinalMark,
  kEvacuate,
  kInitUpdateRefs,
  kUpdateRefs,
  kFinalUpdateRefs,
  kReset,
  kFull,
};

// Successive states with the same phase share one pause. A state with no phase lies between collections.
struct StateInfo {
  State state;
  std::string_view name;
  Work work;
  Phase phase;
};

inline constexpr std::array kStates = std::to_array<StateInfo>({
    {State::kIdle, "Idle", Work::kNone, Phase::kNone},
    {State::kInitMark, "InitMark", Work::kInitMark, Phase::kInitMark},
    {State::kMark, "Mark", Work::kMark, Phase::kConcurrentMark},
    {State::kFinalMark, "FinalMark", Work::kFinalMark, Phase::kFinalMark},
    {State::kEvacuate, "Evacuate", Work::kEvacuate, Phase::kConcurrentEvacuation},
    {State::kInitUpdateRefs, "InitUpdateRefs", Work::kInitUpdateRefs, Phase::kInitUpdateRefs},
    {State::kUpdateRefs, "UpdateRefs", Work::kUpdateRefs, Phase::kConcurrentUpdateRefs},
    {State::kFinalUpdateRefs, "FinalUpdateRefs", Work::kFinalUpdateRefs, Phase::kFinalUpdateRefs},
    {State::kReset, "Reset", Work::kReset, Phase::kConcurrentReset},
    {State::kCancelledMark, "CancelledMark", Work::kNone, Phase::kNone},
    {State::kCancelledEvacuate, "CancelledEvacuate", Work::kNone, Phase::kNone},
    {State::kCancelledUpdateRefs, "CancelledUpdateRefs", Work::kNone, Phase::kNone},
    {State::kDegeneratedInitMark, "DegeneratedInitMark", Work::kInitMark, Phase::kDegenerated},
    {State::kDegeneratedMark, "DegeneratedMark", Work::kMark, Phase::kDegenerated},
    {State::kDegeneratedFinalMark, "DegeneratedFinalMark", Work::kFinalMark, Phase::kDegenerated},
    {State::kDegeneratedEvacuate, "DegeneratedEvacuate", Work::kEvacuate, Phase::kDegenerated},
    {State::kDegeneratedInitUpdateRefs, "DegeneratedInitUpdateRefs", Work::kInitUpdateRefs, Phase::kDegenerated},
    {State::kDegeneratedUpdateRefs, "DegeneratedUpdateRefs", Work::kUpdateRefs, Phase::kDegenerated},
    {State::kDegeneratedFinalUpdateRefs, "DegeneratedFinalUpdateRefs", Work::kFinalUpdateRefs, Phase::kDegenerated},
    {State::kDegeneratedReset, "DegeneratedReset", Work::kReset, Phase::kDegenerated},
    {State::kUpgradedFull, "UpgradedFull", Work::kFull, Phase::kDegenerated},
    {State::kFull, "Full", Work::kFull, Phase::kFull},
    {State::kStopped, "Stopped", Work::kNone, Phase::kNone},
});

constexpr const StateInfo& info_of(State state) { return kStates[static_cast<std::size_t>(state)]; }
constexpr std::string_view name_of(State state) { return info_of(state).name; }
constexpr std::string_view name_of(Event event) { return kEventNames[static_cast<std::size_t>(event)]; }
constexpr bool is_pause(State state) { return kind_of(info_of(state).phase) == PhaseKind::kPause; }
constexpr bool is_between_collections(State state) { return info_of(state).work == Work::kNone; }

static_assert(std::ranges::all_of(kStates, [](const StateInfo& info) { return &info_of(info.state) == &info; }),
              "kStates is indexed by State");

// A transition out of a pause is taken before the mutators resume.
struct Transition {
  State from = State::kIdle;
  Event event = Event::kDone;
  State to = State::kIdle;
  std::uint8_t clears = 0;
  std::uint8_t sets = 0;

  constexpr PhaseFlags apply(PhaseFlags flags) const {
    return {static_cast<std::uint8_t>((flags.bits & ~clears) | sets)};
  }
};

inline constexpr std::array kTransitions = [] {
  using enum State;
  using enum Event;
  constexpr std::uint8_t kMarking = PhaseFlags::kMarking;
  constexpr std::uint8_t kEvacuating = PhaseFlags::kEvacuating;
  constexpr std::uint8_t kUpdating = PhaseFlags::kUpdatingRefs;
  constexpr std::uint8_t kForwarded = PhaseFlags::kForwarded;
  constexpr std::uint8_t kAll = kMarking | kEvacuating | kUpdating | kForwarded;

  constexpr std::array kRows = std::to_array<Transition>({
      {kIdle, kStartConcurrent, kInitMark},
      {kIdle, kStartDegenerated, kDegeneratedInitMark},
      {kIdle, kStartFull, kFull},

      {kInitMark, kDone, kMark, 0, kMarking},
      {kMark, kDone, kFinalMark},
      {kMark, kCancel, kCancelledMark},
      {kFinalMark, kDone, kEvacuate, kMarking, kEvacuating | kForwarded},
      {kFinalMark, kAbbreviate, kReset, kMarking | kForwarded},
      {kEvacuate, kDone, kInitUpdateRefs},
      // The only change of a flag outside a pause. Every copy has been made, so a barrier that still sees it makes
      // none.
      {kEvacuate, kFold, kReset, kEvacuating},
      {kEvacuate, kCancel, kCancelledEvacuate},
      {kInitUpdateRefs, kDone, kUpdateRefs, kEvacuating, kUpdating},
      {kUpdateRefs, kDone, kFinalUpdateRefs},
      {kUpdateRefs, kCancel, kCancelledUpdateRefs},
      {kFinalUpdateRefs, kDone, kReset, kUpdating | kForwarded},
      {kReset, kDone, kIdle},

      {kCancelledMark, kStartDegenerated, kDegeneratedMark},
      {kCancelledMark, kStartFull, kFull},
      {kCancelledEvacuate, kStartDegenerated, kDegeneratedEvacuate},
      {kCancelledEvacuate, kStartFull, kFull},
      {kCancelledUpdateRefs, kStartDegenerated, kDegeneratedUpdateRefs},
      {kCancelledUpdateRefs, kStartFull, kFull},

      {kDegeneratedInitMark, kDone, kDegeneratedMark, 0, kMarking},
      {kDegeneratedMark, kDone, kDegeneratedFinalMark},
      {kDegeneratedMark, kUpgrade, kUpgradedFull},
      {kDegeneratedFinalMark, kDone, kDegeneratedEvacuate, kMarking, kEvacuating | kForwarded},
      {kDegeneratedFinalMark, kAbbreviate, kDegeneratedReset, kMarking | kForwarded},
      {kDegeneratedEvacuate, kDone, kDegeneratedInitUpdateRefs},
      {kDegeneratedEvacuate, kUpgrade, kUpgradedFull},
      {kDegeneratedInitUpdateRefs, kDone, kDegeneratedUpdateRefs, kEvacuating, kUpdating},
      {kDegeneratedUpdateRefs, kDone, kDegeneratedFinalUpdateRefs},
      {kDegeneratedUpdateRefs, kUpgrade, kUpgradedFull},
      {kDegeneratedFinalUpdateRefs, kDone, kDegeneratedReset, kUpdating | kForwarded},
      {kDegeneratedReset, kDone, kIdle},
      {kDegeneratedReset, kUpgrade, kUpgradedFull},

      {kUpgradedFull, kDone, kIdle, kAll},
      {kFull, kDone, kIdle, kAll},
  });

  // Shutdown leaves the flags as they stand: mutators that run on still need the barriers of an unfinished cycle.
  std::array<Transition, kRows.size() + kStates.size() - 1> table{};
  auto* end = std::ranges::copy(kRows, table.data()).out;
  for (const StateInfo& info : kStates) {
    if (info.state != kStopped) *end++ = {info.state, kShutdown, kStopped};
  }
  return table;
}();

namespace detail {

inline constexpr auto kRowsByStateAndEvent = [] {
  std::array<std::array<const Transition*, kEventNames.size()>, kStates.size()> rows{};
  for (const Transition& row : kTransitions) {
    rows[static_cast<std::size_t>(row.from)][static_cast<std::size_t>(row.event)] = &row;
  }
  return rows;
}();

}  // namespace detail

// Null if the table has no such row.
constexpr const Transition* find_transition(State from, Event event) {
  return detail::kRowsByStateAndEvent[static_cast<std::size_t>(from)][static_cast<std::size_t>(event)];
}

// HotSpot's name for the point at which a degenerated collection starts. Empty if none starts in this state.
constexpr std::string_view degeneration_point(State first) {
  switch (first) {
    case State::kDegeneratedInitMark:
      return "Outside of Cycle";
    case State::kDegeneratedMark:
      return "Mark";
    case State::kDegeneratedEvacuate:
      return "Evacuation";
    case State::kDegeneratedUpdateRefs:
      return "Update Refs";
    default:
      return {};
  }
}

}  // namespace fencepost
