// A JDK Flight Recorder file with HotSpot's GC events.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <fencepost/timing/event_sink.hpp>
#include <fencepost/timing/jfr_format.hpp>
#include <fencepost/timing/log_format.hpp>
#include <fencepost/timing/output_file.hpp>
#include <fencepost/timing/reference_times.hpp>

namespace fencepost {

// Serves one collector. Events wait in memory until a cycle ends with `chunk_bytes` of them, and then go out as a
// whole chunk: no pause waits for the disk, and the file is readable between any two writes.
class JfrSink final : public EventSink {
 public:
  // Throws std::system_error if the file cannot be created. After a failed write the recording ends.
  explicit JfrSink(std::filesystem::path path, std::size_t chunk_bytes = std::size_t{64} * 1024,
                   WriteErrorHandler on_error = print_write_error)
      : file_(std::move(path), std::move(on_error)), chunk_bytes_(chunk_bytes) {}
  ~JfrSink() override { close(); }

  // Writes the last chunk and closes the file.
  void close() noexcept {
    file_.locked([&] {
      write_chunk();
      file_.close();
    });
  }
  // The first failure to write, if there was one.
  std::error_code error() const { return file_.error(); }

  void cycle_started(const CycleEvent& event) noexcept override {
    file_.locked([&] {
      cycle_ = {.start = event.time};
      add_heap_summary(event, "Before GC");
    });
  }

  void cycle_ended(const CycleEvent& event) noexcept override {
    file_.locked([&] {
      add_heap_summary(event, "After GC");
      add(jfr::kGarbageCollection, cycle_.start, event.time - cycle_.start, event.gc_id, "Shenandoah", event.cause,
          cycle_.sum_of_pauses, cycle_.longest_pause);
      if (events_.size() >= chunk_bytes_) write_chunk();
    });
  }

  // JFR has no event for a gross pause, nor for levels below 4 in a pause or below 1 outside.
  void phase_ended(const PhaseEvent& event) noexcept override {
    const std::uint64_t type = (event.in_pause ? jfr::kPhasePause : jfr::kPhaseConcurrent) + event.level;
    const std::uint64_t deepest = event.in_pause ? jfr::kPhasePauseLevel4 : jfr::kPhaseConcurrentLevel1;
    if (kind_of(event.phase) == PhaseKind::kGross || type > deepest) return;
    file_.locked([&] {
      const Duration length = event.end - event.start;
      if (type == jfr::kPhasePause) {
        cycle_.sum_of_pauses += length;
        cycle_.longest_pause = std::max(cycle_.longest_pause, length);
      }
      add(type, event.start, length, kControlThread, event.gc_id, log_format::title(event));
    });
  }

  void worker_ended(const WorkerEvent& event) noexcept override {
    file_.locked([&] {
      const std::uint64_t thread = kControlThread + 1 + event.worker;
      while (threads_.size() < thread) threads_.push_back("GC Thread#" + std::to_string(threads_.size() - 1));
      add(jfr::kPhaseParallel, event.start, event.end - event.start, thread, event.gc_id, event.worker,
          name_of(event.phase));
    });
  }

  // As in HotSpot, the count is of references discovered.
  void references_processed(GcId id, const ReferenceTimes& times) noexcept override {
    constexpr std::array kNames{"Soft reference", "Weak reference", "Final reference", "Phantom reference"};
    file_.locked([&] {
      for (const ReferenceKind kind : kReferenceKinds) {
        add(jfr::kReferenceStatistics, Clock::now(), id, kNames[static_cast<std::size_t>(kind)],
            times.discovered(kind));
      }
    });
  }

 private:
  static constexpr std::uint64_t kControlThread = 1;

  struct Cycle {
    TimePoint start{};
    Duration sum_of_pauses{};
    Duration longest_pause{};
  };

  void add(const auto&... fields) { events_ += jfr::sized(jfr::encode(fields...)); }

  // The core does not know where a heap lies, so its space starts at address zero.
  void add_heap_summary(const CycleEvent& event, std::string_view when) {
    const std::size_t start = 0, size = event.heap.capacity;
    add(jfr::kHeapSummary, event.time, event.gc_id, when, start, size, size, size, size, event.heap.used);
  }

  void write_chunk() {
    times_.end = Clock::now();
    file_.write(jfr::chunk(times_, events_, jfr::checkpoint(times_.end, threads_), metadata_));
    events_.clear();
    times_.wall_start += std::chrono::duration_cast<std::chrono::system_clock::duration>(times_.end - times_.start);
    times_.start = times_.end;
  }

  OutputFile file_;  // Its lock guards the members that change.
  const std::size_t chunk_bytes_;
  const std::string metadata_ = jfr::Metadata::event();
  std::vector<std::string> threads_{"GC Control Thread"};
  std::string events_;
  jfr::ChunkTimes times_{std::chrono::system_clock::now(), Clock::now(), {}};
  Cycle cycle_;
};

}  // namespace fencepost
