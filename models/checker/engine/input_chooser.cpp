#include "models/checker/engine/input_chooser.hpp"

#include <algorithm>
#include <bit>

namespace fencepost::checker {
namespace {

constexpr std::int64_t kRandomPriorities = std::int64_t{1} << 32U;

// Small numbers are likelier than large ones, since one input format serves executions of any length.
unsigned scaled(unsigned scale, unsigned byte) {
  constexpr unsigned kScales = 10;
  const unsigned bits = 3 + scale % kScales;
  return bits <= 8 ? byte % (1U << bits) : byte << (bits - 8);
}

}  // namespace

const InputChooser::Directives::Directive* InputChooser::Directives::due() {
  if (next == all.size() || waited++ < all[next].gap) return nullptr;
  waited = 0;
  return &all[next++];
}

void InputChooser::load(std::span<const std::uint8_t> input, std::span<std::uint8_t> for_program) {
  header_ = {};
  std::copy_n(input.begin(), std::min(input.size(), kHeader), header_.begin());
  for (std::size_t index = 0; index < for_program.size(); ++index) {
    for_program[index] = static_cast<std::uint8_t>(seed() == 0 ? 0 : scramble(seed() << 32U | index));
  }
  switches_.all.clear();
  options_.all.clear();
  for (std::size_t at = kHeader; at + kDirective <= input.size(); at += kDirective) {
    const unsigned kind = input[at] % 4U;
    const unsigned number = scaled(input[at] / 4U, input[at + 1]);
    if (kind == 3) {
      for_program[number % for_program.size()] = input[at + 2];
    } else {
      (kind == 2 ? options_ : switches_).all.push_back({number, input[at + 2]});
    }
  }
}

void InputChooser::begin(EventId /*last_length*/) {
  for (Directives* directives : {&switches_, &options_}) directives->next = directives->waited = 0;
  random_ = seed();
  known_ = 0;
  by_age_.clear();
  lowest_ = 0;
  highest_ = kRandomPriorities;
}

std::uint64_t InputChooser::random() { return scramble(random_ += 0x9e3779b97f4a7c15U); }

ThreadId InputChooser::pick(ThreadSet ready, std::uint64_t number) const {
  number %= static_cast<std::uint64_t>(std::popcount(ready));
  return *std::ranges::find_if(by_age_, [&](ThreadId thread) { return (ready & only(thread)) != 0 && number-- == 0; });
}

ThreadId InputChooser::thread(ThreadSet ready) {
  constexpr unsigned kPreemptionLevels = 12;
  for_each_thread(ready & ~known_, [&](ThreadId thread) {
    by_age_.push_back(thread);
    priorities_[thread] = seed() == 0 ? --lowest_ : static_cast<std::int64_t>(random() % kRandomPriorities);
  });
  known_ |= ready;
  auto best = static_cast<ThreadId>(std::countr_zero(ready));
  if (std::has_single_bit(ready)) return best;

  if (const auto* directive = switches_.due()) priorities_[pick(ready, directive->pick)] = ++highest_;
  for_each_thread(ready, [&](ThreadId thread) {
    if (priorities_[thread] > priorities_[best]) best = thread;
  });
  // Going to the back leaves a thread stopped for long. Bringing another to the front may stop it only briefly.
  if (happens(header_[0] / 2U % 16U % kPreemptionLevels)) {
    if (happens(1)) {
      yield(best);
    } else {
      priorities_[pick(ready, random())] = ++highest_;
    }
  }
  return best;
}

std::size_t InputChooser::option(std::size_t count) {
  constexpr unsigned kStalenessLevels = 8;
  const bool unusual = happens(header_[1] % kStalenessLevels);
  const std::uint64_t drawn = random();
  const auto* directive = options_.due();
  if (directive == nullptr && !unusual) return 0;
  return 1 + (directive != nullptr ? directive->pick : drawn) % (count - 1);
}

}  // namespace fencepost::checker
