#include "models/checker/runtime/execution/execution_snapshots.hpp"

#include <algorithm>

#include "models/checker/runtime/execution/archive.hpp"
#include "models/checker/runtime/runtime.hpp"

namespace fencepost::checker {

void ExecutionSnapshots::try_to_save(const Graph& graph, std::uint64_t work) {
  constexpr std::size_t kBytesForOneWork = 128;
  constexpr std::size_t kLargest = kRoom / 8;
  const EventId position = graph.size() - 1;
  if (reluctance(position) != 0) return void(--reluctance(position));
  // The C library's random numbers cannot be saved, nor a thread that was stopped in a signal handler.
  if (runtime.state.library.random_is_seeded || runtime.halts.met_endless_loop()) return;
  if (!runtime.state.shadow.can_go_back()) points_.clear();

  const std::size_t begin = points_.empty() ? 0 : points_.back().end;
  const std::span room = std::span(*room_).subspan(begin, std::min(kLargest, kRoom - begin));
  Archive<Transfer::kSave> archive(room);
  runtime.scheduler.transfer(archive, graph.finished());
  cost_ = archive.size() / kBytesForOneWork;
  if (archive.size() > room.size()) {
    reluctance(position) = UINT8_MAX;
    return;
  }
  points_.push_back({work, begin, begin + archive.size(), position, graph.finished(), false});
}

bool ExecutionSnapshots::restore(EventId position) {
  constexpr std::uint8_t kOffersToTurnDown = 7;
  for (; !points_.empty() && points_.back().position > position; points_.pop_back()) {
    if (!points_.back().used) reluctance(points_.back().position) = kOffersToTurnDown;
  }
  if (points_.empty() || !runtime.state.shadow.can_go_back()) return false;
  Point& point = points_.back();
  point.used = true;
  Archive<Transfer::kLoad> archive({room_->data() + point.begin, point.end - point.begin});
  runtime.scheduler.transfer(archive, point.finished);
  return true;
}

}  // namespace fencepost::checker
