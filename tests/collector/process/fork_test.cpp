// Forks, cancelled threads, kills and full disks.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <latch>
#include <optional>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include <fencepost/collector.hpp>
#include <fencepost/method_ids.hpp>
#include <fencepost/timing.hpp>

#include "models/oracles/collector/empty_heap.hpp"
#include "models/oracles/support/jfr_events.hpp"
#include "models/oracles/support/scratch_file.hpp"

namespace fencepost::testing {
namespace {

using test::ScratchFile;

// Returns the child's status: 0 if `body` returned true, and SIGALRM if it hung.
int in_child(const auto& body) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    _exit(body() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

std::size_t collections_in(const ScratchFile& file) { return test::jfr_events(file.text())[jfr::kGarbageCollection]; }

TEST(Fork, AtAnyMomentTheChildFindsTheCollectorStoppedAndTheSafepointUsable) {
  Safepoint safepoint;
  EmptyHeap heap;
  std::optional<Collector> collector;
  collector.emplace(safepoint, heap, CollectorConfig{.workers = 2});
  const std::jthread busy([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const Mutator mutator(safepoint);
      collector->collect(Request::kConcurrent);
    }
  });
  for (int round = 0; round < 100; ++round) {
    Mutator mutator(safepoint);
    const int status = in_child([&] {
      mutator.poll();
      const bool stopped = collector->collect(Request::kFull) == Outcome::kShutDown;
      collector->counters();
      collector.emplace(safepoint, heap);
      return stopped && collector->collect(Request::kFull) == Outcome::kFullyCollected &&
             safepoint.run([&](const AtSafepoint& proof) { return safepoint.mutators(proof).size(); }) == 1;
    });
    ASSERT_EQ(status, 0);
  }
}

TEST(Fork, AChildOfAPauseEndsItAndRunsAnother) {
  Safepoint safepoint;
  std::latch attached(1);
  const std::jthread other([&](const std::stop_token& stop) {
    Mutator mutator(safepoint);
    attached.count_down();
    while (!stop.stop_requested()) mutator.poll();
  });
  attached.wait();
  const pid_t child = safepoint.run([](const AtSafepoint&) { return fork(); });
  if (child == 0) {
    alarm(20);
    const Mutator mutator(safepoint);
    _exit(safepoint.run([&](const AtSafepoint& proof) { return safepoint.mutators(proof).size() == 1 ? 0 : 1; }));
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(Fork, APoolStartsItsThreadsAgainAndNoPinIsLeft) {
  std::optional<WorkerPool> pool(3);
  MethodIdTable<int> table;
  const auto pinned = table.pin(MethodId::kNone);
  EXPECT_EQ(in_child([&] {
              std::atomic<unsigned> ran{0};
              pool->run(2, [&](unsigned) { ++ran; });
              pool.reset();
              table.await_pins();
              return ran == 2;
            }),
            0);
}

TEST(Fork, AChildWritesItsOwnEventsAndNoneOfItsParents) {
  const ScratchFile log_file("gc.log"), jfr_file("gc.jfr");
  LogSink log(log_file.path);
  JfrSink recording(jfr_file.path);
  TeeSink both{&log, &recording};
  const auto collect_and_close = [&](int collections) {
    Safepoint safepoint;
    EmptyHeap heap;
    Collector collector(safepoint, heap, {}, &both);
    while (collections-- > 0) collector.collect(Request::kFull);
    log.close();
    recording.close();
    return !log.error() && !recording.error();
  };
  both.phase_ended({.phase = Phase::kInitMark});
  both.cycle_ended({});
  const std::string before = log_file.text();
  EXPECT_EQ(in_child([&] { return collect_and_close(0); }), 0);
  EXPECT_EQ(log_file.text(), before);
  EXPECT_EQ(in_child([&] { return collect_and_close(10); }), 0);
  EXPECT_EQ(log_file.text().find("Pause Init Mark (N)"), std::string::npos);
  EXPECT_NE(log_file.text().find("Pause Full (N)"), std::string::npos);
  EXPECT_TRUE(collect_and_close(100));
  EXPECT_EQ(collections_in(jfr_file), 111U);
}

TEST(Fork, ParentAndChildRotateOneRecordingAndLoseNothing) {
  constexpr std::size_t kEach = 2000;
  const ScratchFile folder("recordings");
  std::filesystem::create_directory(folder.path);
  JfrSink recording({.path = folder.path / "gc.jfr", .rotate_bytes = 30'000, .rotated_files = 1000}, 1000);
  const pid_t child = fork();
  for (std::size_t i = 0; i < kEach; ++i) recording.cycle_ended({});
  recording.close();
  if (child == 0) _exit(0);
  waitpid(child, nullptr, 0);
  std::size_t collections = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder.path)) {
    std::ostringstream text;
    text << std::ifstream(file.path()).rdbuf();
    collections += test::jfr_events(text.str())[jfr::kGarbageCollection];
  }
  EXPECT_GT(std::filesystem::remove_all(folder.path), 10U);
  EXPECT_EQ(collections, 2 * kEach);
}

TEST(Recording, IsNeverMissingOrEmptyWhileItRotates) {
  const ScratchFile file("gc.jfr"), archive("gc.0.jfr");
  JfrSink recording({.path = file.path, .rotate_bytes = 1, .rotated_files = 1}, 1);
  std::atomic<bool> done{false};
  const std::jthread writer([&] {
    for (int i = 0; i < 300; ++i) recording.cycle_ended({});
    done = true;
  });
  while (!done) ASSERT_GE(std::filesystem::file_size(file.path), jfr::kPage);
}

TEST(Recording, AFailureOnStandardErrorItselfEndsNoProcess) {
  const ScratchFile file("errors");
  EXPECT_EQ(in_child([&] {
              const rlimit limit{1000, 1000};
              setrlimit(RLIMIT_FSIZE, &limit);
              dup2(creat(file.path.c_str(), 0600), STDERR_FILENO);
              LogSink log("/dev/stderr");
              while (!log.error()) log.note({}, "a line");
              return true;
            }),
            0);
}

TEST(Cancellation, OfAStoppedMutatorTakesEffectAfterThePause) {
  Safepoint safepoint;
  std::latch attached(1);
  std::thread thread([&] {
    Mutator mutator(safepoint);
    for (attached.count_down();; pthread_testcancel()) mutator.poll();
  });
  attached.wait();
  safepoint.run([&](const AtSafepoint&) { pthread_cancel(thread.native_handle()); });
  thread.join();
  EXPECT_TRUE(safepoint.run([&](const AtSafepoint& proof) { return safepoint.mutators(proof).empty(); }));
}

TEST(Recording, OpensAfterTheDiskHasFilledAndTheProcessSurvives) {
  for (const rlim_t room : {5'000U, 30'001U, 65'536U}) {
    const ScratchFile log_file("gc.log"), jfr_file("gc.jfr");
    const int status = in_child([&] {
      const rlimit limit{room, room};
      setrlimit(RLIMIT_FSIZE, &limit);
      LogSink log(log_file.path, LogLevel::kInfo, nullptr);
      JfrSink recording(jfr_file.path, 6000, nullptr);
      while (!log.error()) log.note({}, "a line");
      while (!recording.error()) recording.cycle_ended({});
      return log.error() == std::errc::file_too_large && recording.error() == std::errc::file_too_large;
    });
    EXPECT_EQ(status, 0);
    EXPECT_EQ(collections_in(jfr_file) > 0, room > 5'000);
  }
}

// A file that keeps a copy of itself after each page of each write, which is wherever a kill could leave it.
struct WatchedFile {
  std::uint64_t seek_end() const { return offset = bytes.size(); }
  void seek(std::uint64_t to) const { offset = to; }
  void truncate(std::uint64_t size) const { bytes.resize(size); }
  static bool can_overwrite() { return true; }
  void write(std::string_view rest) const {
    for (; !rest.empty(); rest.remove_prefix(jfr::kPage), offset += jfr::kPage) {
      states.push_back(bytes.replace(offset, jfr::kPage, rest.substr(0, jfr::kPage)));
    }
  }

  mutable std::string bytes;
  mutable std::uint64_t offset = 0;
  mutable std::vector<std::string> states;
};

TEST(Recording, TheJdkReadsItWhereverAKillLeavesIt) {
  const auto chunk = [](const std::string& events, std::size_t size) {
    const jfr::ChunkTimes times = jfr::ChunkTimes::starting_now();
    return jfr::chunk(times, events, jfr::checkpoint(times.end, 0), jfr::Metadata::event(), size);
  };
  const auto empty_chunk = [&](std::size_t size) { return chunk({}, size); };
  std::string events;
  for (unsigned id = 0; id < 300; ++id) {
    events += jfr::sized(jfr::encode(jfr::kReferenceStatistics, Clock::now(), id, "Weak reference", id));
  }
  const WatchedFile file{.bytes = empty_chunk(jfr::kPage), .states = {}};
  jfr::append_chunk(file, chunk(events, 0), empty_chunk);
  ASSERT_EQ(file.states.size(), 7U);

  // Recordings that are put end to end are one, but only if each is whole.
  const ScratchFile all("states.jfr");
  for (const std::string& state : file.states) {
    EXPECT_EQ(test::jfr_events(state)[jfr::kReferenceStatistics], &state == &file.states.back() ? 300U : 0U);
    std::ofstream(all.path, std::ios::app) << state;
  }
  setenv("RECORDING", all.path.c_str(), 1);
  EXPECT_EQ(std::system(R"(test $(jfr print "$RECORDING" | grep -c 'Weak reference') = 300)"), 0);
}

}  // namespace
}  // namespace fencepost::testing
