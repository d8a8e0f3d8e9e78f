#include "tests/method_ids/steps.hpp"

#include <algorithm>
#include <cstdint>
#include <fencepost/method_ids/loader_ids.hpp>
#include <memory>
#include <vector>

namespace fencepost::method_ids_test {
namespace {

// Sizes of its own, so that the linker cannot swap in another file's uncounted code. Small blocks make a walk show.
constexpr MethodIdSizes kCounted{.largest_block = 16, .segment = 64, .segments = 4096};

volatile bool answer = false;

}  // namespace

Steps count_steps(std::size_t ids) {
  const auto table = std::make_unique<MethodIdTable<std::uint64_t, kCounted>>();
  LoaderIds loader(*table);
  std::uint64_t method = 0;
  std::vector<MethodId> made(ids);
  Steps steps;

  std::size_t before = steps_taken;
  for (MethodId& id : made) {
    id = loader.add(&method);
  }
  steps.mean_add = static_cast<double>(steps_taken - before) / static_cast<double>(ids);

  loader.destroy(made[ids / 2]);
  for (const MethodId id : {made.front(), made[ids / 2], made.back(), MethodId::kNone, MethodId{~std::uint64_t{0}}}) {
    before = steps_taken;
    answer = table->contains(id);
    steps.longest_query = std::max(steps.longest_query, steps_taken - before);
  }
  return steps;
}

}  // namespace fencepost::method_ids_test
