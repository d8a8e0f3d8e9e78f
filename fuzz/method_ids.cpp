// Runs operations, forged ids among them, on a table so small that its ids and generations run out.
#include <cstddef>
#include <cstdint>

#include <fencepost/sync/worker_pool.hpp>

#include "fuzz/bytes.hpp"
#include "models/oracles/method_ids/model.hpp"

// A departure from the model throws, which aborts.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace fencepost::method_ids_test;
  constexpr fencepost::MethodIdSizes kSizes{
      .first_block = 2, .largest_block = 8, .segment = 16, .segments = 3, .generations = 4, .thread_run = 4};
  constexpr unsigned kThreads = 3;
  fencepost::WorkerPool threads(kThreads);
  CheckedTable<kSizes> table;
  Model model;
  fencepost::testing::Bytes input(data, size);
  while (!input.empty()) {
    Operation op{static_cast<Kind>(input.below(kKinds)), input.below(kLoaders), input.below(kMethods), input.below(64)};
    op.bits = op.kind == Kind::kForge ? input.word() : 0;
    // Threads take turns, so that each comes to keep a run of its own.
    const unsigned thread = op.number % 8 == 7 ? static_cast<unsigned>(op.number / 8 % kThreads) : 0;
    threads.run(thread + 1, [&](unsigned id) {
      if (id == thread) model = table.run(model, op);
    });
  }
  table.sweep_for_strays(model);
  return 0;
}
