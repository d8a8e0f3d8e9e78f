#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cstdint>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include <fencepost/timing/log_sink.hpp>

#include "models/oracles/heap/script.hpp"
#include "models/oracles/support/gc_log_path.hpp"
#include "models/oracles/support/scratch_file.hpp"

namespace reference_heap {
namespace {

TEST(Heap, AgreesWithItsShadowAndLogsAPathThroughTheTable) {
  Coverage coverage;
  std::size_t scripts = 0;
  constexpr std::size_t kMaxMoves = 5000;
  const auto word = rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint32_t>()));
  ASSERT_TRUE(rc::check([&] {
    // Only the length shrinks, to the move that fails. Trying to drop each run of moves would take minutes.
    const std::uint32_t settings = *word;
    const auto moves = *rc::gen::noShrink(rc::gen::container<std::vector<std::uint32_t>>(kMaxMoves, word));
    const std::size_t length = *rc::gen::inRange<std::size_t>(0, kMaxMoves);
    const fencepost::test::ScratchFile file("gc.log");
    fencepost::LogSink log(file.path);
    Script::run(settings, std::span(moves).first(length), coverage, &log);
    RC_ASSERT(fencepost::testing::trace_gc_log(file.text()).error == std::string());
    ++scripts;
  }));
  std::cout << "covered: " << scripts << " scripts against a shadow graph, and their logs: " << coverage.text() << '\n';
  EXPECT_TRUE(coverage.complete());
}

}  // namespace
}  // namespace reference_heap
