// One thread nests the scopes of two safepoints in any way, and runs worker pools. A call must be refused exactly when
// it breaks a rule, and must never block: a broken rule that goes unnoticed makes the thread wait for itself.
#include <array>
#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include <fencepost/sync/suspendible_set.hpp>
#include <fencepost/sync/worker_pool.hpp>

#include "fuzz/bytes.hpp"

namespace {

using namespace fencepost;
using testing::Bytes;
using testing::expect;

void expect_refused_if(bool is_wrong, const auto& call) {
  bool refused = false;
  try {
    call();
  } catch (const std::logic_error&) {
    refused = true;
  }
  expect(refused == is_wrong, "a call is refused exactly when it breaks a rule");
}

// What the thread is to one safepoint.
struct Standing {
  Safepoint* safepoint = nullptr;
  const void* role = nullptr;  // The scope that holds it, if any. In a pause, the safepoint.
  Mutator* mutator = nullptr;  // The innermost, whether or not it holds the role. Likewise the next.
  SuspendibleJoiner* joiner = nullptr;
};

struct Model {
  std::array<Standing, 2> standings;
  bool no_safepoint = false;
  unsigned depth = 0;
};

struct WorkerFailed {
  unsigned id;
};

void run_pool(Bytes& input) {
  const unsigned size = input.below(4), count = input.below(5), throwers = input.below(8);
  expect_refused_if(count == 0 || count > size, [&] {
    WorkerPool pool(size);
    std::array<unsigned, 4> runs{};
    unsigned first_thrower = count;
    try {
      pool.run(count, [&](unsigned id) {
        ++runs.at(id);
        expect_refused_if(true, [&] { pool.run(1, [](unsigned) {}); });
        if ((throwers >> id & 1U) != 0) throw WorkerFailed{id};
      });
    } catch (const WorkerFailed& failure) {
      first_thrower = failure.id;
    }
    for (unsigned id = 0; id < runs.size(); ++id) expect(runs[id] == (id < count ? 1 : 0), "each worker runs once");
    const unsigned up_to_first = throwers & ((1U << count) - 1) & ((2U << first_thrower) - 1);
    expect(up_to_first == (first_thrower < count ? 1U << first_thrower : 0), "the lowest id's exception is rethrown");
  });
}

void play(Bytes& input, const Model& model);

void open_scope(Bytes& input, Model model) {
  enum Scope : std::uint8_t { kMutator, kJoiner, kPause, kBlocked, kBlockedMutator, kLeaver, kNoSafepoint, kAll };
  const unsigned which = input.below(2);
  Standing& now = model.standings[which];
  Standing& other = model.standings[1 - which];
  const bool runs_elsewhere = other.role != nullptr && other.role != other.safepoint;
  const bool in_pause = now.role == now.safepoint;
  const auto go_on_as = [&](const void* role) {
    now.role = role;
    ++model.depth;
    play(input, model);
  };
  const auto enter = [&](bool is_wrong, const auto& scope) {
    expect_refused_if(is_wrong || model.no_safepoint, scope);
  };

  const unsigned scope = input.below(kAll);
  if ((scope == kPause || scope == kBlocked) && runs_elsewhere) other.role = nullptr;
  if (scope == kMutator) {
    enter(now.role != nullptr || runs_elsewhere, [&] {
      Mutator mutator(*now.safepoint);
      go_on_as(now.mutator = &mutator);
    });
  } else if (scope == kJoiner) {
    enter(now.role != nullptr || runs_elsewhere, [&] {
      SuspendibleJoiner joiner(*now.safepoint);
      go_on_as(now.joiner = &joiner);
    });
  } else if (scope == kPause) {
    enter(in_pause, [&] { now.safepoint->run([&](const AtSafepoint&) { go_on_as(now.safepoint); }); });
  } else if (scope == kBlocked) {
    enter(in_pause, [&] {
      const Blocked blocked(*now.safepoint);
      go_on_as(nullptr);
    });
  } else if (scope == kBlockedMutator && now.mutator != nullptr) {
    enter(now.role != now.mutator, [&] {
      const Blocked blocked(*now.mutator);
      go_on_as(nullptr);
    });
  } else if (scope == kLeaver && now.joiner != nullptr) {
    enter(now.role != now.joiner, [&] {
      const SuspendibleLeaver leaver(*now.joiner);
      go_on_as(nullptr);
    });
  } else if (scope == kNoSafepoint) {
    const NoSafepoint no_safepoint;
    model.no_safepoint = true;
    go_on_as(now.role);
  }
}

void play(Bytes& input, const Model& model) {
  constexpr unsigned kDeepest = 12;
  enum Move : std::uint8_t { kReturn, kPoll, kYield, kPool, kOpen, kAll = kOpen + 4 };
  while (!input.empty()) {
    const unsigned move = input.below(kAll);
    const Standing& some = model.standings[input.below(2)];
    if (move == kReturn && model.depth > 0) return;
    if (move == kPoll && some.mutator != nullptr) some.mutator->poll();
    if (move == kYield && some.joiner != nullptr) expect_refused_if(model.no_safepoint, [&] { some.joiner->yield(); });
    if (move == kPool && model.depth == 0) run_pool(input);
    if (move >= kOpen && model.depth < kDeepest) open_scope(input, model);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::size_t kMostBytes = 256;  // Pools are slow to start, and longer adds nothing.
  if (size > kMostBytes) return -1;
  std::array<Safepoint, 2> safepoints;
  Bytes input(data, size);
  play(input, {{Standing{&safepoints.front()}, Standing{&safepoints.back()}}});
  for (Safepoint& safepoint : safepoints) safepoint.run([](const AtSafepoint&) {});
  return 0;
}
