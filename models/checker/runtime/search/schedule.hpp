// One execution as bytes, which users keep as replay tokens. Every number is a LEB128 varint:
//
//   flags                 1: freed memory is reused; 2: the program read the fuzzer's input; 4: libstdc++'s semaphores
//                         and main's pthread_exit take the steps of their code, and not of the standard's wording; 8:
//                         the environment has choices; 16: uninitialised memory is looked for; 32: each clock has its
//                         own epoch, and a course follows
//   n, then n bytes       with flag 2 only: that input
//   n, then n pairs       with flag 32 only: the id of each Unknown, and its value
//   n, then n pairs       each thread after main: its parent, and how many that had spawned before
//   n, then n times five  with flag 8 only, each reuse that is a choice: the thread and block + 1 that are given up,
//                         those of the taker, and whether at a finish
//   a number a thread     with flag 8 only: what its id is made from
//   n, then n pairs       each location of mixed sizes: its address and size
//   the steps, to the end (distance * 2 + variant) * threads + thread, where distance is how many steps back the source
//                         lies, or 0 for none
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "models/checker/abi/channel.hpp"
#include "models/checker/engine/sampler.hpp"
#include "models/checker/runtime/loops/assumptions.hpp"
#include "models/checker/runtime/marks/environment.hpp"

namespace fencepost::checker {

struct Recording {
  bool reuses_memory;
  std::vector<RecordedStep> steps;
  std::vector<std::uint8_t> input = {};
  bool takes_revised_steps = false;
  std::vector<Reuse> reuses = {};  ///< Those that were choices in its pass.
  Environment environment = {};
};

/// Leaves the schedule empty if the execution does not fit.
void encode(const Recording& recording, const SearchAssumptions& assumptions, Schedule& schedule);

/// Adds the threads and locations to `assumptions`. Nothing, if the bytes are malformed.
std::optional<Recording> decode(const Schedule& schedule, SearchAssumptions& assumptions);

}  // namespace fencepost::checker
