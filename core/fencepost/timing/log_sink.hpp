// A GC log in HotSpot's unified-logging format, with the default decorations: uptime, level and tags.
#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <fencepost/timing/event_sink.hpp>
#include <fencepost/timing/file_sink.hpp>
#include <fencepost/timing/log_format.hpp>

namespace fencepost {

// Debug adds the sub-phases, the workers' times and the reference-processing report.
enum class LogLevel { kInfo, kDebug };

// A line for a regular file is written before the call returns. Lines for anything else go through a queue.
class LogSink final : public detail::FileSink {
 public:
  // Appends. Throws std::system_error if the file cannot be created, and std::invalid_argument for a bad setting.
  explicit LogSink(OutputConfig output, LogLevel level = LogLevel::kInfo,
                   WriteErrorHandler on_error = print_write_error)
      : FileSink(std::move(output), {}, std::move(on_error)), level_(level) {
    note(std::nullopt, "Using Shenandoah");  // Log analysers choose their parser by this line.
  }
  explicit LogSink(std::filesystem::path path, LogLevel level = LogLevel::kInfo,
                   WriteErrorHandler on_error = print_write_error)
      : LogSink(OutputConfig{.path = std::move(path)}, level, std::move(on_error)) {}
  ~LogSink() override { close(); }

  void cycle_ended(const CycleEvent&) noexcept override { keep_pace(); }

  void phase_ended(const PhaseEvent& event) noexcept override {
    locked([&] {
      statistics(event.phase).add(event.end - event.start);
      const PhaseKind kind = kind_of(event.phase);
      if (kind == PhaseKind::kGross) return;
      if (kind == PhaseKind::kSub) {
        print(LogLevel::kDebug, "gc,phases", event.gc_id, log_format::phase_line(event, true));
      } else {
        const bool with_heap = log_format::has_heap_on_its_line(event.phase);
        print(LogLevel::kInfo, "gc", event.gc_id, log_format::phase_line(event, with_heap));
        if (event.heap && !with_heap) print(LogLevel::kInfo, "gc,free", event.gc_id, log_format::heap_line(event));
      }
      if (event.workers && level_ == LogLevel::kDebug) {
        print(LogLevel::kDebug, "gc,phases", event.gc_id,
              log_format::workers_line(name_of(event.phase), *event.workers));
      }
    });
  }

  void references_processed(GcId id, const ReferenceTimes& times) noexcept override {
    if (level_ != LogLevel::kDebug) return;
    locked([&] {
      for (const std::string& line : log_format::reference_report(times)) {
        print(LogLevel::kDebug, "gc,phases,ref", id, line);
      }
    });
  }

  void note(std::optional<GcId> id, std::string_view text) noexcept override {
    locked([&] { print(LogLevel::kInfo, "gc", id, text); });
  }

 private:
  // The per-phase summary.
  void finish() override {
    if (in_silent_child_) return;
    print(LogLevel::kInfo, "gc,stats", std::nullopt, "GC STATISTICS:");
    for (const PhaseInfo& info : kPhases) {
      const log_format::PhaseStatistics& runs = statistics(info.phase);
      if (!runs.empty()) print(LogLevel::kInfo, "gc,stats", std::nullopt, runs.line(info.phase));
    }
  }

  void forget_parent() noexcept override {
    detail::renew(statistics_);
    in_silent_child_ = true;
  }

  log_format::PhaseStatistics& statistics(Phase phase) { return statistics_[static_cast<std::size_t>(phase)]; }

  // As in HotSpot, a decoration is as wide as it has ever been.
  static std::string decoration(std::string_view text, std::size_t& width) {
    width = std::max(width, text.size());
    return log_format::pad_right(std::string(text), width);
  }

  void print(LogLevel level, std::string_view tags, const std::optional<GcId>& id, std::string_view message) {
    if (level > level_) return;
    in_silent_child_ = false;
    std::string line = "[";
    line += log_format::seconds(Clock::now() - opened_) + "s][" +
            decoration(level == LogLevel::kDebug ? "debug" : "info", level_width_) + "][" +
            decoration(tags, tags_width_) + "] ";
    if (id) line.append("GC(").append(std::to_string(*id)).append(") ");
    line += message;
    std::replace(line.begin(), line.end(), '\n', ' ');  // A message cannot forge a line.
    write_or_send(line + "\n");
  }

  const LogLevel level_;
  const TimePoint opened_ = Clock::now();
  std::size_t level_width_ = 0;
  std::size_t tags_width_ = 0;
  std::array<log_format::PhaseStatistics, kPhases.size()> statistics_;
  bool in_silent_child_ = false;  // This is a forked child that has written nothing.
};

}  // namespace fencepost
