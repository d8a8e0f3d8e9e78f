// The phases that a collection is timed in, and the names that logs give them.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace fencepost {

using Clock = std::chrono::steady_clock;
using Duration = Clock::duration;
using TimePoint = Clock::time_point;

enum class PhaseKind : std::uint8_t {
  kGross,       // A pause together with the time to reach and leave its safepoint.
  kPause,       // The net time of a pause.
  kConcurrent,  // Runs beside the mutators.
  kSub,         // A part of a pause or of a concurrent phase.
};

enum class Phase : std::uint8_t {
  kNone,
  kInitMarkGross,
  kInitMark,
  kConcurrentMark,
  kFinalMarkGross,
  kFinalMark,
  kConcurrentEvacuation,
  kInitUpdateRefsGross,
  kInitUpdateRefs,
  kConcurrentUpdateRefs,
  kFinalUpdateRefsGross,
  kFinalUpdateRefs,
  kConcurrentReset,
  kDegeneratedGross,
  kDegenerated,
  kFullGross,
  kFull,
  kScanRoots,
  kMarkObjects,
  kProcessReferences,
  kReconsiderSoft,
  kNotifySoftWeakFinal,
  kKeepFinalAlive,
  kNotifyPhantom,
  kUnloadClasses,
  kChooseCollectionSet,
  kEvacuateObjects,
  kUpdateObjects,
  kUpdateRoots,
  kCompact,
  kClearBitmaps,
};

struct PhaseInfo {
  Phase phase;
  PhaseKind kind;
  std::string_view name;
};

inline constexpr std::array kPhases = std::to_array<PhaseInfo>({
    {Phase::kNone, PhaseKind::kSub, "None"},
    {Phase::kInitMarkGross, PhaseKind::kGross, "Pause Init Mark"},
    {Phase::kInitMark, PhaseKind::kPause, "Pause Init Mark"},
    {Phase::kConcurrentMark, PhaseKind::kConcurrent, "Concurrent marking"},
    {Phase::kFinalMarkGross, PhaseKind::kGross, "Pause Final Mark"},
    {Phase::kFinalMark, PhaseKind::kPause, "Pause Final Mark"},
    {Phase::kConcurrentEvacuation, PhaseKind::kConcurrent, "Concurrent evacuation"},
    {Phase::kInitUpdateRefsGross, PhaseKind::kGross, "Pause Init Update Refs"},
    {Phase::kInitUpdateRefs, PhaseKind::kPause, "Pause Init Update Refs"},
    {Phase::kConcurrentUpdateRefs, PhaseKind::kConcurrent, "Concurrent update references"},
    {Phase::kFinalUpdateRefsGross, PhaseKind::kGross, "Pause Final Update Refs"},
    {Phase::kFinalUpdateRefs, PhaseKind::kPause, "Pause Final Update Refs"},
    {Phase::kConcurrentReset, PhaseKind::kConcurrent, "Concurrent reset bitmaps"},
    {Phase::kDegeneratedGross, PhaseKind::kGross, "Pause Degenerated GC"},
    {Phase::kDegenerated, PhaseKind::kPause, "Pause Degenerated GC"},
    {Phase::kFullGross, PhaseKind::kGross, "Pause Full"},
    {Phase::kFull, PhaseKind::kPause, "Pause Full"},
    {Phase::kScanRoots, PhaseKind::kSub, "Scan Roots"},
    {Phase::kMarkObjects, PhaseKind::kSub, "Mark Objects"},
    {Phase::kProcessReferences, PhaseKind::kSub, "Process References"},
    {Phase::kReconsiderSoft, PhaseKind::kSub, "Reconsider Soft"},
    {Phase::kNotifySoftWeakFinal, PhaseKind::kSub, "Notify Soft, Weak and Final"},
    {Phase::kKeepFinalAlive, PhaseKind::kSub, "Keep Finalizable Alive"},
    {Phase::kNotifyPhantom, PhaseKind::kSub, "Notify Phantom"},
    {Phase::kUnloadClasses, PhaseKind::kSub, "Unload Classes"},
    {Phase::kChooseCollectionSet, PhaseKind::kSub, "Choose Collection Set"},
    {Phase::kEvacuateObjects, PhaseKind::kSub, "Evacuate Objects"},
    {Phase::kUpdateObjects, PhaseKind::kSub, "Update Objects"},
    {Phase::kUpdateRoots, PhaseKind::kSub, "Update Roots"},
    {Phase::kCompact, PhaseKind::kSub, "Compact"},
    {Phase::kClearBitmaps, PhaseKind::kSub, "Clear Bitmaps"},
});

static_assert(
    [] {
      std::size_t index = 0;
      for (const PhaseInfo& info : kPhases) {
        if (static_cast<std::size_t>(info.phase) != index++) return false;
      }
      return true;
    }(),
    "kPhases is indexed by Phase");

constexpr PhaseKind kind_of(Phase phase) { return kPhases[static_cast<std::size_t>(phase)].kind; }
constexpr std::string_view name_of(Phase phase) { return kPhases[static_cast<std::size_t>(phase)].name; }

}  // namespace fencepost
