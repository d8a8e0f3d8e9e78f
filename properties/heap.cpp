#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

#include <fencepost/timing/log_sink.hpp>

#include "tests/heap/oracle/script.hpp"
#include "tests/heap/scratch_file.hpp"
#include "tests/support/gc_log_path.hpp"

namespace reference_heap {
namespace {

TEST(Heap, AgreesWithItsShadowAndLogsAPathThroughTheTable) {
  Coverage coverage;
  std::size_t scripts = 0;
  const auto word = rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint32_t>());
  ASSERT_TRUE(rc::check([&] {
    const std::uint32_t settings = *word;
    const fencepost::test::ScratchFile file("gc.log");
    fencepost::LogSink log(file.path);
    Script::run(settings, *rc::gen::scale(50, rc::gen::container<std::vector<std::uint32_t>>(word)), coverage, &log);
    RC_ASSERT(fencepost::testing::trace_gc_log(file.text()).error == std::string());
    ++scripts;
  }));
  std::cout << "covered: " << scripts << " scripts against a shadow graph, and their logs: " << coverage.text() << '\n';
  EXPECT_TRUE(coverage.complete());
}

}  // namespace
}  // namespace reference_heap
