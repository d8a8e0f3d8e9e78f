// Loaders that come and go in every way, and a board on which they post their ids for other threads to check.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <random>
#include "models/oracles/method_ids/fixtures.hpp"

namespace fencepost::method_ids_test {

// Blocks so small that threads meet on every list, and generations so few that slots retire.
inline constexpr MethodIdSizes kBusy{
    .first_block = 4, .largest_block = 16, .segment = 32, .generations = 200, .thread_run = 6};

class Churn {
 public:
  static constexpr std::size_t kPosts = 32;

  struct Tally {
    std::size_t live = 0;
    std::size_t dead = 0;
    std::size_t wrong = 0;
  };

  // Loads, redefines, purges and unloads. An id posted at `post` is only ever given a version of method `post`.
  void run_one_loader(std::minstd_rand& random) {
    LoaderIds loader(table);
    auto reservation = loader.ensure(random() % 8);
    for (std::size_t steps = random() % 40; steps > 0; --steps) {
      const std::size_t post = random() % kPosts;
      Method* method = &versions_[post][random() % 2];
      const MethodId posted = posts_[post].load(std::memory_order_relaxed);
      MethodId made = posted;
      switch (random() % 6) {
        case 0:
          made = loader.add(method);
          break;
        case 1:
          made = reservation.add(method);
          break;
        case 2:
          loader.add_all({&method, 1}, {&made, 1});
          break;
        case 3:
          table.replace(posted, method);
          break;
        case 4:
          loader.purge(posted, method);
          break;
        default:
          loader.destroy(posted);
      }
      // Relaxed, so that only the table's own orders protect its readers.
      posts_[post].store(made, std::memory_order_relaxed);
    }
  }

  // Async-signal-safe. Also asks after bits near each id, which may name anything but must not fault or race.
  void check_posts(Tally& tally) const noexcept {
    for (std::size_t post = 0; post < kPosts; ++post) {
      const MethodId id = posts_[post].load(std::memory_order_relaxed);
      const Method* method = table.resolve(id);
      const bool right = method == &versions_[post][0] || method == &versions_[post][1];
      ++(method == nullptr ? tally.dead : right ? tally.live : tally.wrong);
      (void)table.contains(MethodId{bits_of(id) ^ std::uint64_t{1} << (tally.dead + tally.live) % 64});
    }
  }

  MethodIdTable<Method, kBusy> table;

 private:
  std::array<std::array<Method, 2>, kPosts> versions_;
  std::array<std::atomic<MethodId>, kPosts> posts_{};
};

}  // namespace fencepost::method_ids_test
