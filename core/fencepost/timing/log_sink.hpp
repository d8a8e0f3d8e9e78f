// A GC log in HotSpot's unified-logging format, with the default decorations: uptime, level and tags.
#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <fencepost/timing/event_sink.hpp>
#include <fencepost/timing/log_format.hpp>
#include <fencepost/timing/output_file.hpp>

namespace fencepost {

// Debug adds the workers' times and the reference-processing report.
enum class LogLevel { kInfo, kDebug };

class LogSink final : public EventSink {
 public:
  // Throws std::system_error if the file cannot be created. After a failed write the log ends.
  explicit LogSink(std::filesystem::path path, LogLevel level = LogLevel::kInfo,
                   WriteErrorHandler on_error = print_write_error)
      : file_(std::move(path), std::move(on_error)), level_(level) {
    note(std::nullopt, "Using Shenandoah");  // Log analysers choose their parser by this line.
  }
  ~LogSink() override { close(); }

  // Writes the per-phase summary and closes the file.
  void close() noexcept {
    file_.locked([&] {
      write(LogLevel::kInfo, "gc,stats", std::nullopt, "GC STATISTICS:");
      for (const PhaseInfo& info : kPhases) {
        const log_format::PhaseStatistics& runs = statistics(info.phase);
        if (!runs.empty()) write(LogLevel::kInfo, "gc,stats", std::nullopt, runs.line(info.phase));
      }
      file_.close();
    });
  }
  // The first failure to write, if there was one.
  std::error_code error() const { return file_.error(); }

  void phase_ended(const PhaseEvent& event) noexcept override {
    file_.locked([&] {
      statistics(event.phase).add(event.end - event.start);
      const PhaseKind kind = kind_of(event.phase);
      if (kind == PhaseKind::kGross) return;
      write(LogLevel::kInfo, kind == PhaseKind::kSub ? "gc,phases" : "gc", event.gc_id, log_format::phase_line(event));
      if (event.workers && level_ == LogLevel::kDebug) {
        write(LogLevel::kDebug, "gc,phases", event.gc_id,
              log_format::workers_line(name_of(event.phase), *event.workers));
      }
    });
  }

  void references_processed(GcId id, const ReferenceTimes& times) noexcept override {
    if (level_ != LogLevel::kDebug) return;
    file_.locked([&] {
      for (const std::string& line : log_format::reference_report(times)) {
        write(LogLevel::kDebug, "gc,phases,ref", id, line);
      }
    });
  }

  void note(std::optional<GcId> id, std::string_view text) noexcept override {
    file_.locked([&] { write(LogLevel::kInfo, "gc", id, text); });
  }

 private:
  log_format::PhaseStatistics& statistics(Phase phase) { return statistics_[static_cast<std::size_t>(phase)]; }

  // As in HotSpot, a decoration is as wide as it has ever been.
  static std::string decoration(std::string_view text, std::size_t& width) {
    width = std::max(width, text.size());
    return log_format::pad_right(std::string(text), width);
  }

  void write(LogLevel level, std::string_view tags, const std::optional<GcId>& id, std::string_view message) {
    std::string line = "[";
    line += log_format::seconds(Clock::now() - opened_) + "s][" +
            decoration(level == LogLevel::kDebug ? "debug" : "info", level_width_) + "][" +
            decoration(tags, tags_width_) + "] ";
    if (id) line.append("GC(").append(std::to_string(*id)).append(") ");
    line += message;
    std::replace(line.begin(), line.end(), '\n', ' ');  // A message cannot forge a line.
    file_.write(line + "\n");
  }

  OutputFile file_;  // Its lock guards the members that change.
  const LogLevel level_;
  const TimePoint opened_ = Clock::now();
  std::size_t level_width_ = 0;
  std::size_t tags_width_ = 0;
  std::array<log_format::PhaseStatistics, kPhases.size()> statistics_;
};

}  // namespace fencepost
