// Where the sinks' bytes go, and that none is lost on the way.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <future>
#include <sstream>
#include <string>
#include <thread>

#include <fencepost/timing.hpp>

#include "models/oracles/support/jfr_events.hpp"
#include "models/oracles/support/scratch_file.hpp"
#include "tests/support/message_of.hpp"

namespace fencepost {
namespace {

using namespace std::chrono_literals;
using test::ScratchFile;

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
  return count;
}

struct Pipe {
  Pipe() { EXPECT_EQ(pipe(ends.data()), 0); }
  ~Pipe() {
    close_reader();
    close_writer();
  }
  void close_reader() { ::close(std::exchange(ends[0], -1)); }
  void close_writer() { ::close(std::exchange(ends[1], -1)); }

  std::string read_to_the_end() const {
    std::string text;
    std::array<char, 4096> buffer{};
    for (ssize_t size = 0; (size = read(ends[0], buffer.data(), buffer.size())) > 0;) {
      text.append(buffer.data(), static_cast<std::size_t>(size));
    }
    return text;
  }

  std::array<int, 2> ends{};
};

TEST(Output, ALogIsAppendedToAndEachLineIsThereAtOnce) {
  const ScratchFile file("gc.log");
  std::ofstream(file.path) << "earlier\n";
  LogSink log(file.path);
  log.note({}, "later");
  EXPECT_TRUE(file.text().starts_with("earlier\n[") && file.text().ends_with("] later\n")) << file.text();
}

TEST(Output, AnEarlierRecordingIsRenamed) {
  const ScratchFile file("gc.jfr"), first("gc.0.jfr"), second("gc.1.jfr"), link("link.jfr");
  std::filesystem::create_symlink(file.path, link.path);
  for (int collections = 1; collections <= 3; ++collections) {
    JfrSink recording(collections == 3 ? link.path : file.path);
    for (int i = 0; i < collections; ++i) recording.cycle_ended({});
  }
  EXPECT_EQ(test::jfr_events(first.text())[jfr::kGarbageCollection], 1U);
  EXPECT_EQ(test::jfr_events(second.text())[jfr::kGarbageCollection], 2U);
  EXPECT_EQ(test::jfr_events(file.text())[jfr::kGarbageCollection], 3U);
}

TEST(Output, AStandardStreamIsSharedWithTheProgram) {
  const ScratchFile file("out");
  const int saved = dup(STDERR_FILENO), redirected = creat(file.path.c_str(), 0600);
  dup2(redirected, STDERR_FILENO);
  std::fputs("one\n", stderr);
  {
    LogSink log("/dev/stderr");
    log.note({}, "two");
    std::fputs("three\n", stderr);
  }
  dup2(saved, STDERR_FILENO);
  close(saved);
  close(redirected);
  EXPECT_TRUE(file.text().starts_with("one\n[")) << file.text();
  EXPECT_EQ(occurrences(file.text(), "] two\nthree\n["), 1U) << file.text();
}

TEST(Output, RotationKeepsTheNewestLinesWholeAndInOrder) {
  const ScratchFile file("gc.log"), first("gc.log.0"), second("gc.log.1"), third("gc.log.2");
  const std::string filler(50, '.');
  int number = 0;
  {
    // Two lines fill a file.
    LogSink log({.path = file.path, .rotate_bytes = 160, .rotated_files = 2});
    while (++number <= 7) log.note({}, filler + std::to_string(number));
    EXPECT_TRUE(second.text().ends_with(".3\n") && first.text().ends_with(".5\n") && file.text().ends_with(".7\n"));
    EXPECT_EQ(occurrences(second.text() + first.text() + file.text(), filler), 6U);
  }
  EXPECT_FALSE(std::filesystem::exists(third.path));
  EXPECT_LE(std::max({file.text().size(), first.text().size(), second.text().size()}), 160U);
}

TEST(Output, BadSettingsAreRefusedByName) {
  const auto refusal = [](const OutputConfig& config) {
    return testing::message_of<std::exception>([&] { const LogSink log(config); });
  };
  const Pipe pipe;
  EXPECT_EQ(refusal({.path = "gc.log", .descriptor = 1}), "OutputConfig::path and descriptor exclude each other");
  EXPECT_EQ(refusal({.path = "gc.log", .rotated_files = 0}), "OutputConfig::rotated_files must be from 1 to 1000");
  EXPECT_EQ(refusal({.path = "/dev/null", .rotate_bytes = 1}),
            "cannot rotate /dev/null: that needs the path of a plain file");
  EXPECT_EQ(refusal({.descriptor = 999}), "cannot write to descriptor 999: Bad file descriptor");
  EXPECT_TRUE(refusal({.descriptor = pipe.ends[0]}).ends_with("Bad file descriptor"));
  EXPECT_EQ(refusal({}), "cannot create : No such file or directory");
}

TEST(Output, NoDescriptorOutlivesAnExec) {
  const auto inheritable = [] {
    int count = 0;
    for (int fd = 0; fd < 256; ++fd) count += fcntl(fd, F_GETFD) == 0 ? 1 : 0;
    return count;
  };
  const ScratchFile file("gc.jfr");
  const Pipe pipe;
  const int before = inheritable();
  const JfrSink recording(file.path);
  const LogSink log({.descriptor = pipe.ends[1]});
  EXPECT_EQ(inheritable(), before);
}

TEST(Output, AClosedPipeIsAFailedWrite) {
  Pipe pipe;
  pipe.close_reader();
  LogSink log({.descriptor = pipe.ends[1]}, LogLevel::kInfo, nullptr);
  log.close();
  EXPECT_EQ(log.error(), std::errc::broken_pipe);
}

TEST(Output, AFailureIsReportedWithNoLockHeld) {
  std::promise<std::error_code> seen;
  std::future<std::error_code> reported = seen.get_future();
  Pipe pipe;
  LogSink log({.descriptor = pipe.ends[1]}, LogLevel::kInfo,
              [&](const std::filesystem::path&, std::error_code) { seen.set_value(log.error()); });
  pipe.close_reader();
  log.note({}, "lost");
  EXPECT_EQ(reported.get(), std::errc::broken_pipe);
}

TEST(Output, ASlowReaderHoldsUpNoPauseAndLosesNothing) {
  constexpr std::size_t kPauses = 5000;  // Several times what a pipe holds.
  for (const int flags : {0, O_NONBLOCK}) {
    Pipe pipe;
    fcntl(pipe.ends[1], F_SETFL, flags);
    LogSink log({.descriptor = pipe.ends[1]});
    pipe.close_writer();
    for (std::size_t pause = 0; pause < kPauses; ++pause)
      log.phase_ended({.phase = Phase::kInitMark, .in_pause = true});
    auto text = std::async(std::launch::async, [&] { return pipe.read_to_the_end(); });
    log.close();
    EXPECT_EQ(occurrences(text.get(), "GC(0) Pause Init Mark 0.000ms\n"), kPauses);
    EXPECT_FALSE(log.error());
  }
}

TEST(Output, ASignalEndsNoLog) {
  constexpr std::size_t kLines = 3000;
  struct sigaction interrupting{}, usual{};
  interrupting.sa_handler = [](int) {};
  sigaction(SIGUSR1, &interrupting, &usual);
  Pipe pipe;
  LogSink log({.descriptor = pipe.ends[1], .backlog_bytes = 100});
  pipe.close_writer();
  std::thread writer([&] {
    for (std::size_t line = 0; line < kLines; ++line) log.note({}, "a line of the log");
    log.close();
  });
  for (int signals = 0; signals < 20; ++signals) {
    pthread_kill(writer.native_handle(), SIGUSR1);
    std::this_thread::sleep_for(1ms);
  }
  EXPECT_EQ(occurrences(pipe.read_to_the_end(), "a line of the log\n"), kLines);
  writer.join();
  sigaction(SIGUSR1, &usual, nullptr);
}

TEST(Output, AReaderThatHasStoppedIsAFailedWriteAndNoHang) {
  for (const std::size_t backlog : {std::size_t{1000}, SIZE_MAX}) {
    const Pipe pipe;
    LogSink log({.descriptor = pipe.ends[1], .backlog_bytes = backlog, .patience = 20ms}, LogLevel::kInfo, nullptr);
    for (int cycle = 0; cycle < 100; ++cycle) {
      log.note({}, std::string(2000, 'x'));
      log.cycle_ended({});
    }
    EXPECT_EQ(static_cast<bool>(log.error()), backlog == 1000);
    log.close();
    EXPECT_EQ(log.error(), std::errc::timed_out);
  }
}

TEST(Output, ARecordingOpensAtOnceAndGetsEventsWithNoMoreComing) {
  const ScratchFile file("gc.jfr");
  JfrSink recording(file.path);
  EXPECT_EQ(file.text().size(), jfr::kPage) << "an empty chunk must fit a page";
  EXPECT_EQ(test::jfr_events(file.text())[jfr::kMetadata], 1U);
  recording.cycle_ended({});
  for (int naps = 0; naps < 2000 && file.text().size() < 2 * jfr::kPage; ++naps) std::this_thread::sleep_for(10ms);
  EXPECT_EQ(test::jfr_events(file.text())[jfr::kGarbageCollection], 1U);
}

}  // namespace
}  // namespace fencepost
