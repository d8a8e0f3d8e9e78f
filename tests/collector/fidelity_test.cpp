// The table against the real thing: unedited logs of OpenJDK 17.0.15 and 25.0.2 running gc-logs/Load.java.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>
#include <string>
#include <vector>

#include "models/oracles/support/gc_log_path.hpp"

namespace fencepost::testing {
namespace {

using Lines = std::vector<std::string>;

Lines lines_of(const std::filesystem::path& path) {
  Lines lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

LogPath trace(const Lines& lines, InitUpdateRefs style = InitUpdateRefs::kPause) {
  std::string log;
  for (const std::string& line : lines) log += line + "\n";
  return trace_gc_log(log, style);
}

// Returns how many damaged copies were refused.
std::size_t expect_damage_refused(const Lines& lines, InitUpdateRefs style, const std::vector<LoggedStep>& steps) {
  std::set<unsigned long> completed;
  for (const LoggedStep& step : steps) {
    if (step.state == State::kReset) completed.insert(step.gc_id);
  }
  std::size_t refused = 0;
  for (const LoggedStep& pause : steps) {
    if (!pause.printed_as_pause || !completed.contains(pause.gc_id)) continue;
    // Without its very last step, a log is just one that stops earlier.
    if (&pause != &steps.back()) {
      Lines without = lines;
      without[pause.line].clear();
      EXPECT_NE(trace(without, style).error, "") << "without " << lines[pause.line];
      ++refused;
    }
    for (const LoggedStep& other : steps) {
      if (!other.printed_as_pause || other.gc_id != pause.gc_id || other.line <= pause.line) continue;
      Lines swapped = lines;
      std::swap(swapped[pause.line], swapped[other.line]);
      EXPECT_NE(trace(swapped, style).error, "") << "swapping " << lines[pause.line] << " and " << lines[other.line];
      ++refused;
    }
  }
  return refused;
}

TEST(Fidelity, JvmLogsArePathsAndDamagedOnesAreNot) {
  std::size_t logs = 0;
  std::size_t pauses = 0;
  std::size_t damaged = 0;
  for (const auto& entry : std::filesystem::directory_iterator(FENCEPOST_SOURCE_DIR "/tests/collector/gc-logs")) {
    if (entry.path().extension() != ".log") continue;
    SCOPED_TRACE(entry.path().filename().string());
    const Lines lines = lines_of(entry.path());
    // Decided from the whole log, before any damage, since a run keeps to one style.
    const bool pauses_for_it = std::ranges::any_of(
        lines, [](const std::string& line) { return line.find("Pause Init Update Refs") != std::string::npos; });
    const InitUpdateRefs style = pauses_for_it ? InitUpdateRefs::kPause : InitUpdateRefs::kConcurrent;
    const LogPath path = trace(lines, style);
    EXPECT_EQ(path.error, "");
    ++logs;
    pauses += static_cast<std::size_t>(std::ranges::count(path.steps, true, &LoggedStep::printed_as_pause));
    damaged += expect_damage_refused(lines, style, path.steps);
  }
  EXPECT_EQ(logs, 19U);
  EXPECT_EQ(pauses, 638U) << "every timed Pause line of those logs";
  std::cout << "covered: " << pauses << " pauses of " << logs << " JVM logs follow the table; " << damaged
            << " copies with a pause removed or swapped do not\n";
}

TEST(Fidelity, RefusesAWrongResumePointAnUnknownPauseAndAnEmptyLog) {
  const auto after_marking = [](const std::string& line) {
    return trace({"[gc] GC(0) Pause Init Mark 0.1ms", "[gc] GC(0) Concurrent marking 1.0ms", "[gc] " + line}).error;
  };
  EXPECT_EQ(after_marking("GC(1) Pause Degenerated GC (Mark) 9M->1M(9M) 1.0ms"), "");
  EXPECT_EQ(after_marking("GC(1) Pause Degenerated GC (Evacuation) 9M->1M(9M) 1.0ms"),
            "line 3: DegeneratedEvacuate of GC(1) cannot follow Mark");
  EXPECT_NE(after_marking("GC(1) Pause Degenerated GC (Outside of Cycle) 9M->1M(9M) 1.0ms"), "");
  EXPECT_NE(after_marking("GC(0) Pause Degenerated GC (Mark) 9M->1M(9M) 1.0ms"), "");
  EXPECT_NE(after_marking("GC(2) Pause Full 9M->1M(9M) 1.0ms"), "");
  EXPECT_EQ(after_marking("GC(0) Pause Young 1.0ms"), "line 3: unknown pause: Pause Young 1.0ms");
  EXPECT_EQ(trace({}).error, "the log shows no collection");
}

}  // namespace
}  // namespace fencepost::testing
