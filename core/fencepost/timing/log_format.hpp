// The text of GC log messages, as HotSpot lays them out. Nothing here depends on the locale.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <fencepost/timing/event_sink.hpp>
#include <fencepost/timing/reference_times.hpp>

namespace fencepost::log_format {

inline std::string pad_left(const std::string& text, std::size_t width) {
  return std::string(width - std::min(width, text.size()), ' ') + text;
}

inline std::string pad_right(std::string text, std::size_t width) {
  text.resize(std::max(width, text.size()), ' ');
  return text;
}

template <class Unit>
std::string decimal(Duration time, int places) {
  std::array<char, 32> digits{};
  const double value = std::chrono::duration<double, Unit>(time).count();
  return {digits.data(),
          std::to_chars(digits.data(), digits.data() + digits.size(), value, std::chars_format::fixed, places).ptr};
}

inline std::string seconds(Duration time) { return decimal<std::ratio<1>>(time, 3); }
inline std::string milliseconds(Duration time, int places) { return decimal<std::milli>(time, places); }
inline std::string megabytes(std::size_t bytes) { return std::to_string(bytes >> 20U) + "M"; }

// "Pause Degenerated GC (Mark)"
inline std::string title(const PhaseEvent& event) {
  std::string text(name_of(event.phase));
  if (!event.detail.empty()) text.append(" (").append(event.detail).append(")");
  return text;
}

// "Concurrent marking 20M->22M(128M)", or the title alone.
inline std::string heap_line(const PhaseEvent& event) {
  if (!event.heap) return title(event);
  const auto& [before, after] = *event.heap;
  return title(event) + " " + megabytes(before.used) + "->" + megabytes(after.used) + "(" + megabytes(after.capacity) +
         ")";
}

// "Pause Full 20M->8M(128M) 16.906ms"
inline std::string phase_line(const PhaseEvent& event, bool with_heap) {
  return (with_heap ? heap_line(event) : title(event)) + " " + milliseconds(event.end - event.start, 3) + "ms";
}

// GCViewer, which follows JDK 17, requires sizes on these phases' lines and rejects any other line that has them.
constexpr bool has_heap_on_its_line(Phase phase) {
  return phase == Phase::kDegenerated || phase == Phase::kFull || phase == Phase::kConcurrentReset;
}

inline std::string workers_line(std::string_view name, const WorkerSummary& times) {
  const std::string label = pad_right(std::string(name) + " (ms):", 30) + " ";
  if (times.workers == 0) return label + "skipped";
  const auto column = [](Duration time) { return pad_left(milliseconds(time, 1), 4); };
  return label + "Min: " + column(times.min) + ", Avg: " + column(times.average()) + ", Max: " + column(times.max) +
         ", Diff: " + column(times.spread()) + ", Sum: " + column(times.sum) +
         ", Workers: " + std::to_string(times.workers);
}

inline std::vector<std::string> reference_report(const ReferenceTimes& times) {
  std::vector<std::string> lines;
  const auto line = [&](std::size_t indent, const std::string& text) {
    lines.push_back(std::string(indent, ' ') + text);
  };
  const auto timed = [&](std::size_t indent, const std::string& name, Duration time) {
    line(indent, name + ": " + milliseconds(time, 1) + "ms");
  };
  const auto phase = [&](const char* name, ReferencePhase which) {
    timed(6, name, times.phase(which));
    if (const auto balancing = times.balancing(which)) timed(8, "Balance queues", *balancing);
  };
  const auto workers = [&](const char* name, ReferenceSubPhase which) {
    if (const auto total = times.sub_phase(which)) {
      timed(8, name, *total);
    } else if (!times.parallel()) {
      line(8, std::string(name) + ": skipped");
    }
    if (times.parallel()) line(8, workers_line(name, times.workers(which)));
  };
  const auto counts = [&](const char* name, ReferenceKind kind) {
    line(6, name);
    line(8, "Discovered: " + std::to_string(times.discovered(kind)));
    line(8, "Cleared: " + std::to_string(times.cleared(kind)));
  };

  timed(4, "Reference Processing", times.total());
  phase("Reconsider SoftReferences", ReferencePhase::kReconsiderSoft);
  workers("SoftRef", ReferenceSubPhase::kReconsiderSoft);
  phase("Notify Soft/WeakReferences", ReferencePhase::kNotifySoftWeakFinal);
  workers("SoftRef", ReferenceSubPhase::kNotifySoft);
  workers("WeakRef", ReferenceSubPhase::kNotifyWeak);
  workers("FinalRef", ReferenceSubPhase::kNotifyFinal);
  workers("Total", ReferenceSubPhase::kNotifyTotal);
  phase("Notify and keep alive finalizable", ReferencePhase::kKeepFinalAlive);
  workers("FinalRef", ReferenceSubPhase::kKeepFinalAlive);
  phase("Notify PhantomReferences", ReferencePhase::kNotifyPhantom);
  workers("PhantomRef", ReferenceSubPhase::kNotifyPhantom);
  counts("SoftReference:", ReferenceKind::kSoft);
  counts("WeakReference:", ReferenceKind::kWeak);
  counts("FinalReference:", ReferenceKind::kFinal);
  counts("PhantomReference:", ReferenceKind::kPhantom);
  return lines;
}

// Every run of one phase, in bounded memory: the quartiles keep two significant digits, and the rest is exact.
class PhaseStatistics {
 public:
  void add(Duration time) {
    Duration::rep scale = 1;
    while (time.count() / scale >= 100) scale *= 10;
    ++histogram_[time / scale * scale];
    min_ = std::min(min_, time);
    max_ = std::max(max_, time);
    sum_ += time;
    ++count_;
  }

  bool empty() const { return count_ == 0; }

  std::string line(Phase phase) const {
    constexpr std::array kSuffixes{" (G)", " (N)", "", ""};  // By PhaseKind.
    const PhaseKind kind = kind_of(phase);
    std::string name = kind == PhaseKind::kSub ? "  " : "";
    name.append(name_of(phase)).append(kSuffixes[static_cast<std::size_t>(kind)]);
    const auto column = [](Duration time) { return pad_left(decimal<std::micro>(time, 0), 8); };
    return pad_right(name, 30) + " = " + pad_left(seconds(sum_), 8) + " s (a = " + column(sum_ / count_) +
           " us) (n = " + pad_left(std::to_string(count_), 5) + ") (lvls, us = " + column(min_) + ", " +
           column(quartile(1)) + ", " + column(quartile(2)) + ", " + column(quartile(3)) + ", " + column(max_) + ")";
  }

 private:
  Duration quartile(int which) const {
    auto bucket = histogram_.begin();
    for (std::int64_t seen = bucket->second; seen * 4 < count_ * which; seen += bucket->second) ++bucket;
    return std::max(bucket->first, min_);
  }

  std::map<Duration, std::int64_t> histogram_;
  Duration min_ = Duration::max();
  Duration max_{};
  Duration sum_{};
  std::int64_t count_ = 0;
};

}  // namespace fencepost::log_format
