// Any events, with any text and numbers, go to a log and a recording. Each must hold exactly those events, framed so
// that a reader finds them all, or else report once that it could not be written.
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <string_view>

#include <fencepost/timing/jfr_sink.hpp>
#include <fencepost/timing/log_sink.hpp>
#include <fencepost/timing/timed_phase.hpp>

#include "fuzz/bytes.hpp"
#include "models/oracles/support/jfr_events.hpp"
#include "models/oracles/support/scratch_file.hpp"

namespace {

using namespace fencepost;
using testing::Bytes;
using testing::expect;

constexpr unsigned kWorkers = 4;

// What the two files must hold.
struct Expected {
  std::size_t info_lines = 2;  // The first, and the statistics' heading.
  std::set<Phase> summarised;
  std::map<std::uint64_t, std::size_t> events;  // By JFR type.
};

class Script {
 public:
  Script(Bytes& input, EventSink& sink) : input_(input), sink_(sink), timeline_(&sink) {}

  void play(unsigned depth) {
    constexpr unsigned kDeepest = 7;
    enum Move : std::uint8_t { kReturn, kPhase, kWorkerPhase, kWorker, kCycle, kNote, kReferences, kAll };
    while (!input_.empty()) {
      const unsigned move = input_.below(kAll);
      if (move == kReturn && depth > 0) return;
      if (move == kPhase && depth < kDeepest) phase(depth);
      if (move == kWorkerPhase) worker_phase();
      if (move == kWorker) worker();
      if (move == kCycle) cycle();
      if (move == kNote) note();
      if (move == kReferences) references();
    }
  }

  Expected expected;

 private:
  Duration duration() { return Duration(static_cast<Duration::rep>(input_.word() >> (16 + input_.below(48)))); }
  HeapUsage usage() { return {input_.word(), input_.word()}; }

  static bool is_logged_as_info(Phase phase) {
    return kind_of(phase) == PhaseKind::kPause || kind_of(phase) == PhaseKind::kConcurrent;
  }

  Phase logged_phase() {
    const Phase phase = kPhases[1 + input_.below(kPhases.size() - 1)].phase;
    expected.info_lines += is_logged_as_info(phase) ? 1 : 0;
    expected.summarised.insert(phase);
    return phase;
  }

  void phase(unsigned depth) {
    const std::string detail = input_.flag() ? input_.text() : "";
    const Phase which = logged_phase();
    TimedPhase timed(timeline_, which, detail);
    if (input_.flag()) {
      timed.record_heap(usage(), {});
      expected.info_lines += is_logged_as_info(which) && !log_format::has_heap_on_its_line(which) ? 1 : 0;
    }
    play(depth + 1);
  }

  void worker_phase() {
    WorkerTimes times(kWorkers);
    const WorkerPhase timed(timeline_, logged_phase(), times);
    for (unsigned left = input_.below(4); left > 0; --left) {
      const unsigned id = input_.below(kWorkers + 1);
      const Duration before = times.summary().sum, more = duration();
      try {
        times.add(id, more);
        expect(times.summary().sum == before + more, "a worker's times add up");
      } catch (const std::out_of_range&) {
        expect(id == kWorkers, "only an id beyond the workers is refused");
      }
    }
  }

  void worker() {
    const TimePoint start = Clock::now();
    sink_.worker_ended({timeline_.gc_id(), Phase::kCompact, input_.below(256), start, start + duration()});
    ++expected.events[jfr::kPhaseParallel];
  }

  void cycle() {
    timeline_.set_gc_id(static_cast<GcId>(input_.word()));
    const std::string cause = input_.text();
    sink_.cycle_started({timeline_.gc_id(), cause, Clock::now(), usage()});
    sink_.cycle_ended({timeline_.gc_id(), cause, Clock::now(), usage()});
    ++expected.events[jfr::kGarbageCollection];
    expected.events[jfr::kHeapSummary] += 2;
  }

  void note() {
    const std::optional<GcId> id = input_.flag() ? std::optional(timeline_.gc_id()) : std::nullopt;
    sink_.note(id, input_.text());
    ++expected.info_lines;
  }

  void references() {
    ReferenceTimes times(kWorkers);
    times.reset(input_.flag());
    for (unsigned left = input_.below(4); left > 0; --left) {
      const ReferenceKind kind = kReferenceKinds[input_.below(kReferenceKinds.size())];
      const Stopwatch balancing = times.time_balancing(static_cast<ReferencePhase>(input_.below(4)));
      const auto sub_phase = static_cast<ReferenceSubPhase>(input_.below(7));
      const Stopwatch worker = times.time_worker(sub_phase, input_.below(kWorkers));
      times.add_discovered(kind, input_.word());
    }
    sink_.references_processed(timeline_.gc_id(), times);
    expected.events[jfr::kReferenceStatistics] += kReferenceKinds.size();
  }

  Bytes& input_;
  EventSink& sink_;
  Timeline timeline_;
};

void check_log(const std::string& log, LogLevel level, const Expected& expected) {
  std::istringstream lines(log);
  std::size_t info_lines = 0;
  for (std::string line; std::getline(lines, line);) {
    const std::size_t uptime_end = line.find_first_not_of("0123456789.", 1);
    expect(line.starts_with('[') && uptime_end != std::string::npos, "each line starts with the uptime");
    const std::string_view rest = std::string_view(line).substr(uptime_end);
    info_lines += rest.starts_with("s][info") ? 1 : 0;
    expect(rest.starts_with("s][info") || (rest.starts_with("s][debug]") && level == LogLevel::kDebug),
           "each line has a level that was asked for");
  }
  expect(log.ends_with('\n') && info_lines == expected.info_lines + expected.summarised.size(),
         "no line is lost or forged");
}

void check_recording(std::string_view file, const Expected& expected) {
  std::map<std::uint64_t, std::size_t> events = test::jfr_events(file);
  for (const auto& [type, count] : expected.events) expect(events[type] == count, "no event is lost or forged");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  Bytes input(data, size);
  const test::ScratchFile log_file("fuzzed.log"), recording_file("fuzzed.jfr");
  const bool disk_is_full = input.below(16) == 1;
  const LogLevel level = input.flag() ? LogLevel::kDebug : LogLevel::kInfo;
  int complaints = 0;
  const auto complain = [&](const std::filesystem::path&, std::error_code) { ++complaints; };
  LogSink log(disk_is_full ? "/dev/full" : log_file.path, level, complain);
  JfrSink recording(disk_is_full ? "/dev/full" : recording_file.path, std::size_t{input.below(256)} * 8, complain);
  TeeSink both{&log, &recording};
  Script script(input, both);
  script.play(0);
  log.close();
  recording.close();

  expect(complaints == (disk_is_full ? 2 : 0), "each sink reports a failure, once");
  expect(bool(log.error()) == disk_is_full && bool(recording.error()) == disk_is_full, "each sink keeps its failure");
  if (disk_is_full) return 0;
  check_log(log_file.text(), level, script.expected);
  check_recording(recording_file.text(), script.expected);
  return 0;
}
