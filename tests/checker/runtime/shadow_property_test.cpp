// Compares Shadow, which drops accesses that later ones stand for, with a race detector that keeps them all.
#include <optional>
#include <random>

#include "models/checker/runtime/execution/shadow.hpp"
#include "tests/checker/runtime/pick.hpp"
#include "tests/checker/runtime/states.hpp"

namespace fencepost::checker {
namespace {

// The definition of a clash, with a list of all accesses and a vector clock for each thread.
class NaiveDetector {
 public:
  static constexpr std::array<ThreadId, 3> kThreads{0, 1, 63};

  struct Access {
    Address word;
    std::uint8_t bytes;
    AccessType type;
    ThreadId thread;
    int epoch;
  };

  [[nodiscard]] Accessor accessor(ThreadId thread) const {
    return {&clock(thread), static_cast<std::uint16_t>(clock(thread)[thread]), thread};
  }

  // Each of the two performs an event: a release, and an acquire that reads it.
  void synchronise(ThreadId from, ThreadId to) {
    for (const ThreadId thread : {from, to}) clocks_[slot(thread)].raise(thread, clock(thread)[thread] + 1);
    clocks_[slot(to)].join(clock(from), kMaxThreads / View::kLanes);
  }

  [[nodiscard]] std::vector<Access> clashes_with(const Access& access) const {
    std::vector<Access> found;
    std::ranges::copy_if(accesses_, std::back_inserter(found), [&](const Access& old) {
      if (old.word != access.word || (old.bytes & access.bytes) == 0) return false;
      if (old.type == AccessType::kFree) return true;
      const bool ordered = old.thread == access.thread || old.epoch < clock(access.thread)[old.thread];
      return !ordered && (writes(old) || writes(access)) && (is_plain(old) || is_plain(access));
    });
    return found;
  }

  void add(const Access& access) { accesses_.push_back(access); }
  void forget(Address word) {
    std::erase_if(accesses_, [&](const Access& old) { return old.word == word; });
  }

 private:
  using enum AccessType;
  static bool writes(const Access& a) { return a.type != kRead && a.type != kAtomicRead && a.type != kWideRead; }
  static bool is_plain(const Access& a) { return a.type == kRead || a.type == kWrite || a.type == kFree; }
  [[nodiscard]] const View& clock(ThreadId thread) const { return clocks_[slot(thread)]; }
  static std::size_t slot(ThreadId thread) { return std::min<std::size_t>(thread, kThreads.size() - 1); }

  std::array<View, kThreads.size()> clocks_;
  std::vector<Access> accesses_;
};

// Applies random operations to both detectors, in any order that the runtime could.
class ShadowComparison {
 public:
  explicit ShadowComparison(unsigned seed) : random_(seed) {}

  void step() {
    const std::size_t choice = below(100);
    if (choice < 65) return access();
    if (choice < 83) return naive_.synchronise(any_thread(), any_thread());
    if (choice < 86) return forget();
    if (choice < 92) return begin_tentative(below(3) != 0);
    if (choice < 96) return save();
    go_back();
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }
  ThreadId any_thread() { return NaiveDetector::kThreads[below(NaiveDetector::kThreads.size())]; }
  // Two neighbours, and the same place in another page.
  Address any_word() { return layout::heap(0).begin + std::array<Address, 3>{0, 8, 4096}[below(3)]; }

  NaiveDetector::Access any_access() {
    const auto type = below(40) == 0 ? AccessType::kFree : static_cast<AccessType>(below(below(2) == 0 ? 2 : 6));
    const std::array<std::uint8_t, 6> masks{0xff, 0x0f, 0xf0, 0x01, 0x3c, static_cast<std::uint8_t>(below(255) + 1)};
    const ThreadId thread = any_thread();
    return {any_word(), masks[below(masks.size())], type, thread, naive_.accessor(thread).epoch};
  }

  void access() {
    const NaiveDetector::Access access = any_access();
    const std::vector expected = naive_.clashes_with(access);
    if (!expected.empty() && below(4) != 0) return;  // A clash ends the execution, and long ones are wanted too.
    const Shadow::Record* found =
        shadow_.access(access.word, access.bytes, access.type, naive_.accessor(access.thread), true);
    RC_ASSERT((found != nullptr) == !expected.empty());
    if (found == nullptr) return naive_.add(access);
    RC_ASSERT(std::ranges::any_of(expected, [&](const NaiveDetector::Access& old) {
      return old.thread == found->thread && old.epoch == found->epoch && old.type == found->type;
    }));
    go_back();
  }

  void forget() {
    const Address word = any_word();
    pick<bool>(0, 1) ? shadow_.renew(word) : shadow_.forget(word, UINT8_MAX);
    naive_.forget(word);
  }

  void begin_tentative(bool tentative) {
    shadow_.begin_tentative(tentative);
    before_tentative_ = tentative ? std::optional(naive_) : std::nullopt;
  }

  void save() {
    begin_tentative(false);
    saved_.emplace_back(save_state(shadow_), naive_);
  }

  void go_back() {
    if (before_tentative_ && below(4) != 0) {
      shadow_.take_back();
      naive_ = *before_tentative_;
    } else if (!saved_.empty() && below(8) != 0) {
      saved_.resize(saved_.size() - below(std::min<std::size_t>(saved_.size(), 2)));
      RC_ASSERT(shadow_.can_go_back());
      load_state(shadow_, saved_.back().first);
      naive_ = saved_.back().second;
    } else {
      reset_state(shadow_);
      RC_ASSERT(!shadow_.can_go_back());
      saved_.clear();
      naive_ = {};
    }
    before_tentative_.reset();
  }

  std::mt19937 random_;
  GlobalsBackup globals_;
  Shadow shadow_{globals_};
  NaiveDetector naive_;
  std::optional<NaiveDetector> before_tentative_;
  std::vector<std::pair<SavedState, NaiveDetector>> saved_;
};

// Its draws are slow, so RapidCheck draws only a seed and a length. It shrinks the length to the step that fails.
RC_GTEST_PROP(ShadowProperty, FindsAClashExactlyWhenTheNaiveDetectorDoes, ()) {
  ShadowComparison comparison(*rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<unsigned>())));
  for (int steps = pick(1, 4000); steps > 0; --steps) comparison.step();
}

}  // namespace
}  // namespace fencepost::checker
