// Threads write to both sinks at once, beside the sinks' own threads, for ThreadSanitizer.
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <future>

#include <fencepost/timing.hpp>

#include "models/oracles/support/jfr_events.hpp"
#include "models/oracles/support/scratch_file.hpp"
#include "tests/support/pinned_threads.hpp"

namespace fencepost {
namespace {

TEST(SinkStress, NoEventOfAnyThreadIsLost) {
  constexpr std::size_t kThreads = 3, kEach = 1000;
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  auto lines = std::async(std::launch::async, [&] {
    std::array<char, 512> buffer{};
    std::ptrdiff_t count = 0;
    for (ssize_t size = 0; (size = read(ends[0], buffer.data(), buffer.size())) > 0;) {
      count += std::count(buffer.begin(), buffer.begin() + size, '\n');
    }
    return count;
  });
  const test::ScratchFile file("stress.jfr");
  {
    LogSink log({.descriptor = ends[1], .backlog_bytes = 300});
    JfrSink recording(file.path, 6000);
    TeeSink both{&log, &recording};
    testing::run_pinned(kThreads, [&](std::size_t thread) {
      for (std::size_t event = 0; event < kEach; ++event) {
        both.note({}, "a line");
        both.worker_ended({.phase = Phase::kCompact, .worker = static_cast<unsigned>(thread)});
        if (thread == 0) both.cycle_ended({});
      }
    });
  }
  close(ends[1]);
  EXPECT_EQ(lines.get(), 2 + kThreads * kEach);
  close(ends[0]);
  EXPECT_EQ(test::jfr_events(file.text())[jfr::kPhaseParallel], kThreads * kEach);
}

}  // namespace
}  // namespace fencepost
