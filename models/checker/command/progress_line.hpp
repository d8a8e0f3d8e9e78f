// One line of status on the terminal, rewritten in place.
#pragma once

#include <mutex>
#include <string>

#include "models/checker/client/search.hpp"

namespace fencepost::checker {

/// Shows nothing unless standard error is a terminal, and wipes itself. May be used from several threads.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { show(""); }

  void show(const std::string& text);

 private:
  std::mutex mutex_;
  bool shown_ = false;
};

/// The counts so far and, once there is one, an estimate of the rest.
std::string to_text(const Progress& progress);

}  // namespace fencepost::checker
