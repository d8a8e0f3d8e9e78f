// Four to eight threads allocate, release, fill, retire and take buffers, directly and through caches, up to a limit.
// Property: a buffer has one owner, whose accesses race with no other's; no entry and no buffer is lost or repeated.
#include <array>
#include <cassert>
#include <new>

#include <fencepost/buffers/buffer_writer.hpp>

#include "fuzz/schedules/moves.hpp"

using namespace fencepost;
using namespace fencepost::testing;

constexpr std::size_t kCapacity = 2;
constexpr std::size_t kMostMoves = 6;
using Entry = std::uint64_t;  // One bit, which no other entry has.

struct Lists {
  FreeList<Entry, kCapacity> free;
  RetireList<Entry, kCapacity> retired{};
};

struct Tally {
  Entry written = 0;
  Entry taken = 0;
};

void take_all(Lists& lists, BufferCache<Entry, kCapacity>& cache, Tally& tally) {
  auto chain = lists.retired.take_all();
  chain.for_each([&](Entry entry) {
    assert((tally.taken & entry) == 0);
    tally.taken |= entry;
  });
  cache.release(std::move(chain));
}

Tally play(Lists& lists, std::size_t player, Moves moves) {
  enum Move : std::uint8_t {
    kAllocate,
    kAllocateCached,
    kRelease,
    kReleaseCached,
    kRetire,
    kWrite,
    kTake,
    kFlush,
    kAll
  };
  Tally tally;
  BufferCache cache(lists.free, moves.between(1, 2));
  BufferWriter writer(lists.free, lists.retired);
  BufferHandle<Entry, kCapacity> held;
  for (std::size_t left = moves.between(1, kMostMoves); left-- > 0;) {
    const Entry entry = Entry{1} << (player * kMostMoves + left);
    const std::size_t move = moves.below(kAll);
    try {
      if (move == kAllocate || move == kAllocateCached) {
        held = move == kAllocate ? lists.free.allocate() : cache.allocate();
        assert(held->empty());
        held->push(entry);
      }
      if (move == kWrite) {
        writer.push(entry);
        tally.written |= entry;
      }
    } catch (const std::bad_alloc&) {
      continue;
    }
    if (move == kRelease) held.reset();
    if (move == kReleaseCached) cache.release(std::exchange(held, nullptr));
    if (move == kRetire && held != nullptr) {
      tally.written |= *held->begin();
      lists.retired.retire(std::exchange(held, nullptr));
    }
    if (move == kTake) take_all(lists, cache, tally);
    if (move == kFlush) cache.flush();
  }
  return tally;
}

int main() {
  Moves settings(0);
  const std::size_t players = settings.between(4, kMostPlayers);
  const std::size_t limit = settings.between(3, 18);
  Lists lists{FreeList<Entry, kCapacity>(static_cast<std::uint32_t>(limit))};
  lists.free.reserve(settings.below(4));

  std::array<Tally, kMostPlayers> tallies{};
  play_together(players, [&](std::size_t player, Moves moves) { tallies[player] = play(lists, player, moves); });

  Tally total;
  for (const Tally& tally : tallies) {
    assert((total.taken & tally.taken) == 0);
    total = {total.written | tally.written, total.taken | tally.taken};
  }
  {
    BufferCache cache(lists.free);
    take_all(lists, cache, total);
  }
  assert(total.taken == total.written);
  const std::size_t made = lists.free.buffer_count();
  const std::size_t freed = lists.free.trim();
  assert(made <= limit && freed == made);
}
