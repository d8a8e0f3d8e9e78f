// A JDK Flight Recorder file with HotSpot's GC events.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include <fencepost/timing/event_sink.hpp>
#include <fencepost/timing/file_sink.hpp>
#include <fencepost/timing/jfr_file.hpp>
#include <fencepost/timing/jfr_format.hpp>
#include <fencepost/timing/jfr_metadata.hpp>
#include <fencepost/timing/log_format.hpp>
#include <fencepost/timing/reference_times.hpp>

namespace fencepost {

// Serves one collector. Events wait in memory until a cycle ends with `chunk_bytes` of them, or for half a second, and
// then go out as a whole chunk. No pause waits for that, and the file is readable at every moment.
class JfrSink final : public detail::FileSink {
 public:
  static constexpr std::size_t kDefaultChunkBytes = std::size_t{64} * 1024;

  // An earlier recording is renamed, since its collections have the same ids. Throws std::system_error if the file
  // cannot be created, and std::invalid_argument for a bad setting.
  explicit JfrSink(OutputConfig output, std::size_t chunk_bytes = kDefaultChunkBytes,
                   WriteErrorHandler on_error = print_write_error)
      : FileSink(std::move(output), opening(), std::move(on_error)), chunk_bytes_(chunk_bytes) {
    if (lacks_opening()) locked([&] { send(opening()); });
    keep_pace();
  }
  explicit JfrSink(std::filesystem::path path, std::size_t chunk_bytes = kDefaultChunkBytes,
                   WriteErrorHandler on_error = print_write_error)
      : JfrSink(OutputConfig{.path = std::move(path)}, chunk_bytes, std::move(on_error)) {}
  ~JfrSink() override { close(); }

  void cycle_started(const CycleEvent& event) noexcept override {
    locked([&] {
      cycle_ = {.start = event.time};
      add_heap_summary(event, "Before GC");
    });
  }

  void cycle_ended(const CycleEvent& event) noexcept override {
    locked([&] {
      add_heap_summary(event, "After GC");
      add(jfr::kGarbageCollection, cycle_.start, event.time - cycle_.start, event.gc_id, "Shenandoah", event.cause,
          cycle_.sum_of_pauses, cycle_.longest_pause);
      if (events_.size() >= chunk_bytes_) send_held();
    });
    keep_pace();
  }

  // JFR has no event for a gross pause, nor for levels below 4 in a pause or below 1 outside.
  void phase_ended(const PhaseEvent& event) noexcept override {
    const std::uint64_t type = (event.in_pause ? jfr::kPhasePause : jfr::kPhaseConcurrent) + event.level;
    const std::uint64_t deepest = event.in_pause ? jfr::kPhasePauseLevel4 : jfr::kPhaseConcurrentLevel1;
    if (kind_of(event.phase) == PhaseKind::kGross || type > deepest) return;
    locked([&] {
      const Duration length = event.end - event.start;
      if (type == jfr::kPhasePause) {
        cycle_.sum_of_pauses += length;
        cycle_.longest_pause = std::max(cycle_.longest_pause, length);
      }
      add(type, event.start, length, jfr::kControlThread, event.gc_id, log_format::title(event));
    });
  }

  // As in Shenandoah, a concurrent worker's share is a concurrent phase of its own thread.
  void worker_ended(const WorkerEvent& event) noexcept override {
    locked([&] {
      workers_ = std::max(workers_, event.worker + 1);
      const std::uint64_t thread = jfr::kFirstWorkerThread + event.worker;
      const Duration length = event.end - event.start;
      const std::string_view name = name_of(event.phase);
      if (event.concurrent) return add(jfr::kPhaseConcurrent, event.start, length, thread, event.gc_id, name);
      add(jfr::kPhaseParallel, event.start, length, thread, event.gc_id, event.worker, name);
    });
  }

  // As in HotSpot, the count is of references discovered.
  void references_processed(GcId id, const ReferenceTimes& times) noexcept override {
    constexpr std::array kNames{"Soft reference", "Weak reference", "Final reference", "Phantom reference"};
    locked([&] {
      for (const ReferenceKind kind : kReferenceKinds) {
        add(jfr::kReferenceStatistics, Clock::now(), id, kNames[static_cast<std::size_t>(kind)],
            times.discovered(kind));
      }
    });
  }

 private:
  static constexpr std::chrono::milliseconds kLongestWait{500};

  struct Cycle {
    TimePoint start{};
    Duration sum_of_pauses{};
    Duration longest_pause{};
  };

  void add(const auto&... fields) {
    events_ += jfr::sized(jfr::encode(fields...));
    remind_within(kLongestWait);
  }

  // The core does not know where a heap lies, so its space starts at address zero.
  void add_heap_summary(const CycleEvent& event, std::string_view when) {
    const std::size_t start = 0, size = event.heap.capacity;
    add(jfr::kHeapSummary, event.time, event.gc_id, when, start, size, size, size, size, event.heap.used);
  }

  void send_held() override {
    if (events_.empty()) return;
    times_.end = Clock::now();
    send(jfr::chunk(times_, events_, jfr::checkpoint(times_.end, workers_), metadata_));
    events_.clear();
    times_.wall_start += std::chrono::duration_cast<std::chrono::system_clock::duration>(times_.end - times_.start);
    times_.start = times_.end;
  }

  void finish() override { send_held(); }
  void forget_parent() noexcept override { detail::renew(events_); }

  static std::string opening() {
    const jfr::ChunkTimes now = jfr::ChunkTimes::starting_now();
    return jfr::chunk(now, {}, jfr::checkpoint(now.end, 0), jfr::Metadata::event(), jfr::kPage);
  }

  std::string empty_chunk(std::size_t size) const {
    return jfr::chunk(opened_, {}, jfr::checkpoint(opened_.end, 0), metadata_, size);
  }

  void write(const detail::OutputFile& file, std::string_view chunk) const override {
    if (!file.is_regular()) return file.write(chunk);
    file.exclusively([&] { jfr::append_chunk(file, chunk, [&](std::size_t size) { return empty_chunk(size); }); });
  }

  const std::size_t chunk_bytes_;
  const std::string metadata_ = jfr::Metadata::event();
  const jfr::ChunkTimes opened_ = jfr::ChunkTimes::starting_now();
  jfr::ChunkTimes times_ = opened_;
  std::string events_;
  unsigned workers_ = 0;  // One more than the highest id seen.
  Cycle cycle_;
};

}  // namespace fencepost
