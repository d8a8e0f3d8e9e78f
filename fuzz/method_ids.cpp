// Runs operations, forged ids among them, on a table so small that its ids and generations run out.
#include <fuzzer/FuzzedDataProvider.h>

#include <cstddef>
#include <cstdint>
#include "tests/method_ids/model.hpp"

// A departure from the model throws, which aborts.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace fencepost::method_ids_test;
  constexpr fencepost::MethodIdSizes kSizes{
      .first_block = 2, .largest_block = 8, .segment = 16, .segments = 3, .generations = 4};
  CheckedTable<kSizes> table;
  Model model;
  FuzzedDataProvider input(data, size);
  const auto below = [&](std::size_t limit) { return input.ConsumeIntegralInRange<std::size_t>(0, limit - 1); };
  while (input.remaining_bytes() > 0) {
    Operation op{static_cast<Kind>(below(kKinds)), below(kLoaders), below(kMethods), below(64)};
    op.bits = op.kind == Kind::kForge ? input.ConsumeIntegral<std::uint64_t>() : 0;
    model = table.run(model, op);
  }
  table.sweep_for_strays(model);
  return 0;
}
