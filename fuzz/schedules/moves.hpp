// What the schedule targets share: the fuzzer's input as a stream for each thread, and threads that play it.
#pragma once

#include <cstddef>
#include <thread>
#include <vector>

#include "models/checker/headers/fencepost_input.h"

namespace fencepost::testing {

inline constexpr std::size_t kMostPlayers = 8;

// Stream 0 is for settings, and the others are the players'. They are interleaved, because the fuzzer changes early
// bytes most often.
class Moves {
 public:
  explicit Moves(std::size_t stream) : next_(stream) {}

  std::size_t below(std::size_t limit) {
    const unsigned byte = fencepost_input(static_cast<unsigned char>(next_));
    next_ += kMostPlayers + 1;
    return byte % limit;
  }
  std::size_t between(std::size_t least, std::size_t most) { return least + below(most - least + 1); }

 private:
  std::size_t next_;
};

// Calls play(index, moves) on `players` threads, of which this is the last, and waits for them.
template <class Play>
void play_together(std::size_t players, Play play) {
  std::vector<std::jthread> others;
  others.reserve(players);
  for (std::size_t index = 0; index + 1 < players; ++index) others.emplace_back(play, index, Moves(index + 1));
  play(players - 1, Moves(players));
}

}  // namespace fencepost::testing
