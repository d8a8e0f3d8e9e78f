#include "models/checker/command/progress_line.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>

#include "models/checker/report/words.hpp"

namespace fencepost::checker {
namespace {

std::string rough_duration(double seconds) {
  const auto about = [](double count, std::string_view unit) {
    return "about " + counted(static_cast<std::uint64_t>(std::ceil(count)), unit);
  };
  if (seconds < 100) return about(seconds, "second");
  if (seconds < 6000) return about(seconds / 60, "minute");
  if (seconds < 48 * 3600) return about(seconds / 3600, "hour");
  return "days or more";
}

}  // namespace

void ProgressLine::show(const std::string& text) {
  const std::lock_guard lock(mutex_);
  if ((text.empty() && !shown_) || isatty(STDERR_FILENO) == 0) return;
  fmt::print(stderr, "\r{:.79}\x1b[K", printable(text));
  shown_ = !text.empty();
}

std::string to_text(const Progress& progress) {
  std::string text = fmt::format("{} in {:.0f} s", counted(progress.executions, "execution"), progress.seconds);
  if (progress.share_done <= 0 || progress.share_done >= 1) return text;
  return fmt::format("{}, roughly {:.0f}% done, {} left", text, std::floor(100 * progress.share_done),
                     rough_duration(progress.seconds * (1 - progress.share_done) / progress.share_done));
}

}  // namespace fencepost::checker
