// What a thread knew of its environment at each of its events, for the threads that come to know of those events. It
// is a function of the execution graph.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "models/checker/runtime/marks/terms.hpp"

namespace fencepost::checker {

/// Each is a time since the start of the run, which never goes back along happens-before.
enum class Timeline : std::uint8_t { kWall, kCoarse, kProcess, kThread };

struct Knowledge {
  std::array<Marked, 4> times{};  ///< By Timeline: the earliest that it can be by now.
  Mark conditions = kUnmarked;    ///< All that the thread's own branches have shown.

  Marked& time(Timeline line) { return times[static_cast<std::size_t>(line)]; }
  [[nodiscard]] const Marked& time(Timeline line) const { return times[static_cast<std::size_t>(line)]; }
};

class History {
 public:
  /// Before the thread's event number `count`.
  [[nodiscard]] const Knowledge& before(int count) const {
    static constexpr Knowledge kNothing;
    const auto next = std::ranges::lower_bound(stages_, count, {}, &Stage::epoch);
    return next == stages_.begin() ? kNothing : (next - 1)->knowledge;
  }

  /// For a thread that has performed so many events, and no more.
  Knowledge& at(int epoch) {
    if (stages_.empty() || stages_.back().epoch != epoch) stages_.push_back({before(epoch), epoch});
    return stages_.back().knowledge;
  }

  /// The mark of the value that the event with this index wrote.
  [[nodiscard]] Mark written_by(int index) const {
    const auto found = std::ranges::lower_bound(writes_, index, {}, &Write::index);
    return found != writes_.end() && found->index == index ? found->mark : kUnmarked;
  }
  void note_write(int index, Mark mark) { writes_.push_back({index, mark}); }

  void forget_after(int epoch) {
    while (!stages_.empty() && stages_.back().epoch > epoch) stages_.pop_back();
    while (!writes_.empty() && writes_.back().index >= epoch) writes_.pop_back();
  }

  /// How often the thread has read a clock at this instruction before, up to a limit. Instructions may share a count.
  int count_reading(std::uintptr_t pc) {
    constexpr int kMost = 11;
    std::uint8_t& count = readings_by_place_[pc % readings_by_place_.size()];
    return count < kMost ? count++ : count;
  }

  // The thread only adds to the lists, except that it may change the last stage.
  void transfer(auto& archive) {
    archive.values(readings_by_place_);
    archive.length(stages_);
    if (!stages_.empty()) archive.values(stages_.back());
    archive.length(writes_);
  }

 private:
  struct Stage {
    Knowledge knowledge;
    int epoch;
  };
  struct Write {
    int index;
    Mark mark;
  };

  std::vector<Stage> stages_;
  std::vector<Write> writes_;
  std::array<std::uint8_t, 31> readings_by_place_{};
};

}  // namespace fencepost::checker
