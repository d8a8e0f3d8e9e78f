#include <gtest/gtest.h>
#include <sys/resource.h>

#include <array>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include <fencepost/timing/jfr_sink.hpp>
#include <fencepost/timing/log_sink.hpp>

#include "models/oracles/support/allocations.hpp"
#include "models/oracles/support/scratch_file.hpp"

namespace fencepost {
namespace {

using namespace std::chrono_literals;
using test::ScratchFile;

PhaseEvent lasting(Phase phase, Duration length) { return {.gc_id = 3, .phase = phase, .end = TimePoint(length)}; }

// Drops each line's uptime.
std::string without_uptimes(const std::string& log) {
  std::istringstream lines(log);
  std::string rest;
  for (std::string line; std::getline(lines, line);) rest += line.substr(line.find("s]") + 2) + "\n";
  return rest;
}

TEST(LogSink, WritesHotSpotsLinesAndASummary) {
  const ScratchFile file("gc.log");
  LogSink log(file.path);
  log.note(std::nullopt, "Trigger: two\nlines");
  PhaseEvent pause = lasting(Phase::kDegenerated, 174365us);
  pause.detail = "Update Refs";
  pause.heap = {{126 << 20, 128 << 20}, {102 << 20, 128 << 20}};
  log.phase_ended(pause);
  log.phase_ended(lasting(Phase::kDegeneratedGross, 2s));
  PhaseEvent marking = lasting(Phase::kConcurrentMark, 2ms);
  marking.heap = {{1 << 20, 8 << 20}, {2 << 20, 8 << 20}};
  log.phase_ended(marking);
  log.references_processed(3, ReferenceTimes(1));
  for (const Duration length : {5432us, 101us, 3000us, 2345us}) log.phase_ended(lasting(Phase::kCompact, length));
  log.close();
  EXPECT_FALSE(log.error());
  log.note(3, "after the end");
  EXPECT_EQ(without_uptimes(file.text()), R"([info][gc] Using Shenandoah
[info][gc] Trigger: two lines
[info][gc] GC(3) Pause Degenerated GC (Update Refs) 126M->102M(128M) 174.365ms
[info][gc] GC(3) Concurrent marking 2.000ms
[info][gc,free] GC(3) Concurrent marking 1M->2M(8M)
[info][gc,stats] GC STATISTICS:
[info][gc,stats] Concurrent marking             =    0.002 s (a =     2000 us) (n =     1) (lvls, us =     2000,     2000,     2000,     2000,     2000)
[info][gc,stats] Pause Degenerated GC (G)       =    2.000 s (a =  2000000 us) (n =     1) (lvls, us =  2000000,  2000000,  2000000,  2000000,  2000000)
[info][gc,stats] Pause Degenerated GC (N)       =    0.174 s (a =   174365 us) (n =     1) (lvls, us =   174365,   174365,   174365,   174365,   174365)
[info][gc,stats]   Compact                      =    0.011 s (a =     2720 us) (n =     4) (lvls, us =      101,      101,     2300,     3000,     5432)
)");
}

TEST(LogSink, ReportsReferenceProcessingAtDebugLevel) {
  ReferenceTimes times(2);
  times.reset(true);
  times.add_discovered(ReferenceKind::kWeak, 400);
  times.add_cleared(ReferenceKind::kWeak, 369);
  const ScratchFile file("gc.log");
  LogSink(file.path, LogLevel::kDebug).references_processed(0, times);
  for (const char* line : {"[debug][gc,phases,ref] GC(0)     Reference Processing: 0.0ms\n",
                           "GC(0)       Notify and keep alive finalizable: 0.0ms\n",
                           "GC(0)         SoftRef (ms):                  skipped\n", "GC(0)         Discovered: 400\n",
                           "GC(0)         Cleared: 369\n", "[info ][gc,stats     ] GC STATISTICS:\n"}) {
    EXPECT_NE(file.text().find(line), std::string::npos) << line;
  }
  EXPECT_EQ(log_format::workers_line("Total", {.workers = 2, .min = 200us, .max = 11ms, .sum = 11200us}),
            "Total (ms):                    Min:  0.2, Avg:  5.6, Max: 11.0, Diff: 10.8, Sum: 11.2, Workers: 2");
}

TEST(LogSink, GivesEachSubPhasesTotalAndTheWorkersOnlyIfParallel) {
  for (const bool parallel : {false, true}) {
    ReferenceTimes times(2);
    times.reset(parallel);
    (void)times.time_worker(ReferenceSubPhase::kNotifyWeak, 1);
    std::string report;
    for (const std::string& line : log_format::reference_report(times)) report += line + "\n";
    const std::string total = log_format::milliseconds(times.sub_phase(ReferenceSubPhase::kNotifyWeak).value(), 1);
    const char* const next = parallel ? "WeakRef (ms):                  Min: " : "FinalRef: skipped\n";
    EXPECT_NE(report.find("\n        WeakRef: " + total + "ms\n        " + next), std::string::npos) << report;
    EXPECT_EQ(report.find("(ms)") != std::string::npos, parallel);
  }
}

TEST(LogSink, ShowsEveryReferenceTimeInMilliseconds) {
  ReferenceTimes times(1);
  {
    const Stopwatch total = times.time_total(), phase = times.time_phase(ReferencePhase::kReconsiderSoft);
    const Stopwatch balancing = times.time_balancing(ReferencePhase::kReconsiderSoft);
    std::this_thread::sleep_for(2ms);
  }
  const std::vector<std::string> report = log_format::reference_report(times);
  const std::array expected{times.total(), times.phase(ReferencePhase::kReconsiderSoft),
                            times.balancing(ReferencePhase::kReconsiderSoft).value()};
  for (std::size_t line = 0; line < expected.size(); ++line) {
    EXPECT_NEAR(std::stod(report[line].substr(report[line].find(':') + 1)), static_cast<double>(expected[line] / 1.0ms),
                0.051);
  }
}

TEST(JfrFormat, EncodesIntegersAndSizesAtTheirBoundaries) {
  EXPECT_EQ(jfr::encode(127U, 128U), "\x7f\x80\x01");
  EXPECT_EQ(jfr::encode(~std::uint64_t{0}), std::string(9, '\xff'));
  EXPECT_EQ(jfr::sized(std::string(126, 'x')).substr(0, 2), "\x7fx");
  EXPECT_EQ(jfr::sized(std::string(127, 'x')).substr(0, 3), "\x81\x01x");
}

TEST(Sinks, RefuseAFileThatCannotBeCreatedByName) {
  const ScratchFile folder("missing folder");
  try {
    const JfrSink sink(folder.path / "gc.jfr");
    FAIL();
  } catch (const std::system_error& error) {
    EXPECT_EQ(error.what(), "cannot create " + folder.path.string() + "/gc.jfr: No such file or directory");
  }
}

TEST(Sinks, TreatALackOfMemoryAsAFailedWrite) {
  const ScratchFile file("gc.log");
  LogSink log(file.path, LogLevel::kInfo, nullptr);
  {
    const testing::FailingAllocations no_memory;
    log.phase_ended(lasting(Phase::kFull, 1ms));
  }
  EXPECT_EQ(log.error(), std::errc::not_enough_memory);
}

TEST(Sinks, ReportAFailedWriteOnceAndCarryOn) {
  const ScratchFile log_file("gc.log"), jfr_file("gc.jfr");
  // The recording's thread may report its failure while this one reports the log's.
  using Paths = std::vector<std::filesystem::path>;
  Paths of_log, of_recording;
  const auto report_to = [](Paths& paths) {
    return [&paths](const std::filesystem::path& path, std::error_code) { paths.push_back(path); };
  };
  LogSink log(log_file.path, LogLevel::kInfo, report_to(of_log));
  JfrSink recording(jfr_file.path, 0, report_to(of_recording));
  TeeSink both{&log, &recording};

  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit tiny{100, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &tiny);
  for (int cycle = 0; cycle < 5; ++cycle) {
    both.phase_ended(lasting(Phase::kFull, 1ms));
    both.cycle_ended({});
  }
  setrlimit(RLIMIT_FSIZE, &usual);

  log.close();
  recording.close();
  EXPECT_EQ(log.error(), std::errc::file_too_large);
  EXPECT_EQ(recording.error(), std::errc::file_too_large);
  EXPECT_TRUE(of_log == Paths{log_file.path});
  EXPECT_TRUE(of_recording == Paths{jfr_file.path});
}

}  // namespace
}  // namespace fencepost
