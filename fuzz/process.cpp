// A runtime with rotating sinks goes through what a process may: restarts, forks, a full disk, and readers that close
// or stall. Its files must hold every collection exactly once, a child must never hang, and no signal may end it.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>

#include <fencepost/collector.hpp>
#include <fencepost/method_ids.hpp>
#include <fencepost/timing.hpp>

#include "fuzz/bytes.hpp"
#include "models/oracles/collector/empty_heap.hpp"
#include "models/oracles/support/jfr_events.hpp"
#include "models/oracles/support/scratch_file.hpp"

namespace {

using namespace fencepost;
using testing::Bytes;
using testing::expect;

struct Runtime {
  Runtime(const std::filesystem::path& folder, std::uint64_t rotate_bytes)
      : log({.path = folder / "gc.log", .rotate_bytes = rotate_bytes, .rotated_files = 1000}),
        recording({.path = folder / "gc.jfr", .rotate_bytes = rotate_bytes * 8, .rotated_files = 1000}, 1) {}

  LogSink log;
  JfrSink recording;
  TeeSink both{&log, &recording};
  Safepoint safepoint;
  testing::EmptyHeap heap;
  MethodIdTable<int, MethodIdSizes{.segments = 1}> table;
  Collector collector{safepoint, heap, {.workers = 2}, &both, {.thread_started = [](unsigned) {}}};
};

void in_child(const auto& body) {
  const pid_t child = fork();
  if (child == 0) {
    body();
    _exit(0);
  }
  int status = -1;
  while (waitpid(child, &status, 0) != child) continue;
  expect(status == 0, "a child ends well");
}

// The heap frees nothing, so each retry brings one collection, which is upgraded to a full one.
void retry(Runtime& runtime, unsigned outcome) {
  const Mutator mutator(runtime.safepoint);
  const auto attempt = [&] { return outcome == 2 ? throw std::length_error("") : outcome == 1; };
  try {
    expect(runtime.collector.collect_and_retry(attempt) == (outcome == 1) && outcome != 2, "a retry's result arrives");
  } catch (const std::length_error&) {
    expect(outcome == 2, "only a retry's own exception arrives");
  }
  runtime.collector.await_idle();
}

// Adds one collection to the files.
void collect_in_child(Runtime& runtime) {
  const Mutator mutator(runtime.safepoint);
  const auto pinned = runtime.table.pin(MethodId::kNone);
  in_child([&] {
    runtime.table.await_pins();
    expect(runtime.collector.collect(Request::kFull) == Outcome::kShutDown && !runtime.collector.failure(),
           "a child's collector has stopped");
    Collector(runtime.safepoint, runtime.heap, {}, &runtime.both).collect(Request::kFull);
    runtime.recording.close();
  });
}

void fill_the_disk(const std::filesystem::path& path, rlim_t room) {
  in_child([&] {
    const rlimit limit{room, room};
    setrlimit(RLIMIT_FSIZE, &limit);
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    JfrSink recording(path, 1);
    while (!recording.error()) recording.cycle_ended({});
    expect(recording.error() == std::errc::file_too_large, "a full disk is reported");
  });
}

void lose_the_reader(bool closes) {
  std::array<int, 2> ends{};
  expect(pipe(ends.data()) == 0, "a pipe can be made");
  if (closes) close(ends[0]);
  LogSink log({.descriptor = ends[1], .backlog_bytes = 1, .patience = std::chrono::milliseconds(1)}, LogLevel::kInfo,
              nullptr);
  for (const std::string line(10'000, '.'); !log.error(); log.cycle_ended({})) log.note({}, line);
  log.close();
  expect(log.error() == (closes ? std::errc::broken_pipe : std::errc::timed_out), "a lost reader is reported");
  if (!closes) close(ends[0]);
  close(ends[1]);
}

// In the logs, and in the recordings.
std::array<std::size_t, 2> collections_in(const std::filesystem::path& folder) {
  std::array<std::size_t, 2> found{};
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
    std::stringstream text;
    text << std::ifstream(file).rdbuf();
    if (file.extension() == ".jfr") {
      const std::size_t collections = test::jfr_events(text.str())[jfr::kGarbageCollection];
      found[1] += file.filename().string().starts_with("gc.") ? collections : 0;
    } else {
      for (std::string line; std::getline(text, line);) found[0] += line.find("Trigger") != std::string::npos ? 1 : 0;
    }
  }
  return found;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::size_t kMostBytes = 32;  // Forks are slow, and longer adds nothing.
  if (size > kMostBytes) return -1;
  enum Move : std::uint8_t { kCollect, kRetry, kRestart, kFork, kFillDisk, kLoseReader, kAll };
  Bytes input(data, size);
  const test::ScratchFile folder("process");
  std::filesystem::create_directory(folder.path);
  const std::uint64_t rotate_bytes = std::uint64_t{input.below(4)} * 1000;
  auto runtime = std::make_unique<Runtime>(folder.path, rotate_bytes);
  std::size_t collections = 0;
  while (!input.empty()) {
    const unsigned move = input.below(kAll);
    collections += move == kCollect || move == kRetry || move == kFork ? 1 : 0;
    if (move == kCollect) runtime->collector.collect(Request::kConcurrent);
    if (move == kRetry) retry(*runtime, input.below(3));
    if (move == kFork) collect_in_child(*runtime);
    if (move == kFillDisk) fill_the_disk(folder.path / "full.jfr", jfr::kPage + rlim_t{input.below(256)} * 64);
    if (move == kLoseReader) lose_the_reader(input.flag());
    if (move == kRestart) {
      runtime.reset();
      runtime = std::make_unique<Runtime>(folder.path, rotate_bytes);
    }
  }
  runtime.reset();
  expect(collections_in(folder.path) == std::array{collections, collections}, "each collection is written once");
  std::filesystem::remove_all(folder.path);
  return 0;
}
