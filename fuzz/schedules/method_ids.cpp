// Four to eight threads make, destroy, replace and resolve the ids of one loader, while loaders of their own come and
// go, on a table small enough to fill.
// Property: no id is handed out twice or destroyed twice, and each names its own method or, once dead, nothing.
#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <vector>

#include "fuzz/schedules/moves.hpp"
#include "models/oracles/method_ids/sizes.hpp"

using namespace fencepost;
using namespace fencepost::method_ids_test;
using namespace fencepost::testing;

constexpr MethodIdSizes kSizes{.first_block = 4, .largest_block = 8, .segment = 16, .segments = 2, .generations = 3};
constexpr std::size_t kMostMoves = 4;
constexpr std::size_t kOldIds = 4;

struct Made {
  MethodId id = MethodId::kNone;
  const Method* method = nullptr;  // Null once it is dead.
};

struct World {
  MethodIdTable<Method, kSizes> table;
  LoaderIds<Method, kSizes> loader{table};
  std::array<Method, kOldIds> old_methods{};
  std::array<Method, kOldIds> redefined{};
  std::array<MethodId, kOldIds> old_ids{};  // Made before the threads start.
  Method cached_method{};
  std::atomic<MethodId> cache{MethodId::kNone};
};

struct Player {
  enum Move : std::uint8_t { kAdd, kDestroy, kResolve, kReplace, kGetOrAdd, kReserve, kAddAll, kUndo, kUnload, kAll };

  void make_move(World& world, Moves& moves, Method* method) {
    const std::size_t move = moves.below(kAll);
    const std::size_t old = moves.below(kOldIds);
    if (move == kAdd) made.push_back({world.loader.add(method), method});
    if (move == kDestroy) destroyed[old] += static_cast<int>(world.loader.destroy(world.old_ids[old]));
    if (move == kResolve) {
      const Method* named = world.table.resolve(world.old_ids[old]);
      assert(named == nullptr || named == &world.old_methods[old] || named == &world.redefined[old]);
      assert(named == nullptr || destroyed[old] == 0);
    }
    if (move == kReplace) world.table.replace(world.old_ids[old], &world.redefined[old]);
    if (move == kGetOrAdd) {
      cached = world.loader.get_or_add(world.cache, &world.cached_method);
      assert(world.table.resolve(cached) == &world.cached_method);
    }
    if (move == kReserve) made.push_back({world.loader.ensure(1 + old).add(method), method});
    if (move == kAddAll) {
      std::array<MethodId, 2> ids{};
      world.loader.add_all(std::array{method, method}, ids);
      for (const MethodId id : ids) made.push_back({id, method});
    }
    if (move == kUndo && !made.empty()) {
      const bool was_live = world.loader.destroy(made.back().id);
      assert(was_live == (made.back().method != nullptr));
      made.back().method = nullptr;
    }
    if (move == kUnload) {
      LoaderIds own(world.table);
      made.push_back({own.add(method), nullptr});
      const bool foreign = own.destroy(world.old_ids[old]);
      assert(!foreign && world.table.resolve(made.back().id) == method);
    }
  }

  void play(World& world, Moves moves) {
    for (std::size_t left = moves.between(1, kMostMoves); left-- > 0;) {
      try {
        make_move(world, moves, &methods[left]);
      } catch (const OutOfMethodIds&) {
        continue;
      }
    }
  }

  std::array<Method, kMostMoves> methods{};
  std::vector<Made> made;
  std::array<int, kOldIds> destroyed{};
  MethodId cached = MethodId::kNone;
};

int main() {
  World world;
  for (std::size_t old = 0; old < kOldIds; ++old) world.old_ids[old] = world.loader.add(&world.old_methods[old]);
  std::array<Player, kMostPlayers> players{};
  play_together(Moves(0).between(4, kMostPlayers),
                [&](std::size_t index, Moves moves) { players[index].play(world, moves); });

  std::vector<MethodId> all(world.old_ids.begin(), world.old_ids.end());
  const MethodId cached = world.cache.load(std::memory_order_relaxed);
  all.push_back(cached);
  std::size_t live = cached == MethodId::kNone ? 0 : 1;
  for (const Player& player : players) {
    assert(player.cached == MethodId::kNone || player.cached == cached);
    for (const auto& [id, method] : player.made) {
      assert(std::ranges::count(all, id) == 0 && world.table.resolve(id) == method);
      all.push_back(id);
      live += method != nullptr ? 1 : 0;
    }
  }
  for (std::size_t old = 0; old < kOldIds; ++old) {
    int fates = world.table.contains(world.old_ids[old]) ? 1 : 0;
    live += static_cast<std::size_t>(fates);
    for (const Player& player : players) fates += player.destroyed[old];
    assert(fates == 1);
  }
  assert(world.loader.count() == live);
}
