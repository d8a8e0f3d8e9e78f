// States of the whole program at some events of the graph. A branch then runs from the last one before it, and not
// from the start. They change how long a search takes, and nothing that it finds.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "models/checker/engine/graph.hpp"

namespace fencepost::checker {

class ExecutionSnapshots {
 public:
  /// For when the program starts afresh, or will be run in another way.
  void clear() {
    points_.clear();
    enabled_ = false;
  }
  /// Until the next `clear`. Only a search that will come back has any use for saved states.
  void enable() { enabled_ = true; }

  /// The program is about to perform the graph's last event. Saves its state, if that is likely to pay.
  void offer(const Graph& graph, std::uint64_t work) {
    if (enabled_ && work - (points_.empty() ? 0 : points_.back().work) >= cost_) try_to_save(graph, work);
  }

  /// Goes back to the last state with at most `position` events, if there is one.
  bool restore(EventId position);

 private:
  static constexpr std::size_t kRoom = std::size_t{8} << 20U;

  struct Point {
    std::uint64_t work;
    std::size_t begin;
    std::size_t end;
    EventId position;
    ThreadSet finished;
    bool used;
  };

  void try_to_save(const Graph& graph, std::uint64_t work);
  std::uint8_t& reluctance(EventId position) {
    return reluctance_[static_cast<std::size_t>(position) % reluctance_.size()];
  }

  bool enabled_ = false;
  std::vector<Point> points_;
  std::unique_ptr<std::array<std::byte, kRoom>> room_ = std::make_unique_for_overwrite<std::array<std::byte, kRoom>>();
  std::uint64_t cost_ = 0;                       // Of saving the latest state, as work.
  std::array<std::uint8_t, 1024> reluctance_{};  // How many offers to turn down where a state was saved in vain.
};

}  // namespace fencepost::checker
