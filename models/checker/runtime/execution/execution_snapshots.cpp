#include "models/checker/runtime/execution/execution_snapshots.hpp"

#include <algorithm>

#include "models/checker/runtime/execution/archive.hpp"
#include "models/checker/runtime/execution/native_program.hpp"
#include "models/checker/runtime/loops/thread_snapshots.hpp"

namespace fencepost::checker {
namespace {

// Others can still reach the heap, the result and the clock of a thread that has finished.
void transfer_thread(auto& archive, Thread& thread, bool finished) {
  thread.arena.transfer(archive, thread.id());
  if (finished) return;
  archive.values(static_cast<Activity&>(thread));
  archive.length(thread.sites);
  archive.items(thread.destructors);
  archive.items(thread.specific);
  thread.clock.transfer(archive);
  thread.fiber.transfer(archive, thread.id());

  Stretch& stretch = thread.stretch;
  archive.values(static_cast<StretchCounts&>(stretch));
  archive.items(stretch.accesses);
  if (!stretch.watched) return;
  for (int index = std::max(stretch.first_watched, oldest_index(thread)); index < thread.performed(); ++index) {
    archive.values(static_cast<CheckpointHead&>(stretch.checkpoint(index)));
    archive.items(stretch.checkpoint(index).stack);
  }
}

// The C library's random numbers cannot be saved, nor a thread that was stopped in a signal handler.
bool can_be_saved() { return !program.random_is_seeded && !program.met_endless_loop; }

}  // namespace

template <class Archive>
void NativeProgram::transfer(Archive& archive, ThreadSet finished) {
  archive.values(started_, made_, spawned_, unjoined_, concurrent_, work_, clock_readers, missed_a_deadline,
                 random_is_seeded, wake_counts.calls);
  archive.length(output);
  archive.length(errors);
  archive.length(reusable);
  archive.items(exit_handlers);
  archive.items(key_destructors);
  snapshot.transfer(archive);
  shadow.transfer(archive);
  locations.transfer(archive);
  for_each_thread(made_, [&](ThreadId id) {
    archive.values(static_cast<Handle&>(threads[id]));
    if ((started_ & only(id)) == 0) return;
    if ((finished & only(id)) == 0) archive.values(pending_[id]);
    transfer_thread(archive, threads[id], (finished & only(id)) != 0);
  });
}

void Savepoints::try_to_save(const Graph& graph, std::uint64_t work) {
  constexpr std::size_t kBytesForOneWork = 128;
  constexpr std::size_t kLargest = kRoom / 8;
  const EventId position = graph.size() - 1;
  if (reluctance(position) != 0) return void(--reluctance(position));
  if (!can_be_saved()) return;
  if (!program.shadow.can_go_back()) points_.clear();

  const std::size_t begin = points_.empty() ? 0 : points_.back().end;
  const std::span room = std::span(*room_).subspan(begin, std::min(kLargest, kRoom - begin));
  Archive<false> archive(room);
  program.transfer(archive, graph.finished());
  cost_ = archive.size() / kBytesForOneWork;
  if (archive.size() > room.size()) {
    reluctance(position) = UINT8_MAX;
    return;
  }
  points_.push_back({work, begin, begin + archive.size(), position, graph.finished(), false});
}

bool Savepoints::restore(EventId position) {
  constexpr std::uint8_t kOffersToTurnDown = 7;
  for (; !points_.empty() && points_.back().position > position; points_.pop_back()) {
    if (!points_.back().used) reluctance(points_.back().position) = kOffersToTurnDown;
  }
  if (points_.empty() || !program.shadow.can_go_back()) return false;
  Point& point = points_.back();
  point.used = true;
  Archive<true> archive({room_->data() + point.begin, point.end - point.begin});
  program.transfer(archive, point.finished);
  program.cursor_ = point.position;
  return true;
}

}  // namespace fencepost::checker
