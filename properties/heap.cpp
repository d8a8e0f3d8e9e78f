#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cstdint>
#include <iostream>
#include <vector>

#include "tests/heap/oracle/script.hpp"

namespace reference_heap {
namespace {

TEST(Heap, AgreesWithItsShadowThroughEveryKindOfCollection) {
  Coverage coverage;
  std::size_t scripts = 0;
  const auto word = rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint32_t>());
  ASSERT_TRUE(rc::check([&] {
    const std::uint32_t settings = *word;
    Script::run(settings, *rc::gen::scale(50, rc::gen::container<std::vector<std::uint32_t>>(word)), coverage);
    ++scripts;
  }));
  std::cout << "covered: " << scripts << " scripts against a shadow graph: " << coverage.text() << '\n';
  EXPECT_TRUE(coverage.complete());
}

}  // namespace
}  // namespace reference_heap
