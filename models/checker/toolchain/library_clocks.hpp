// Tells the standard library's readings of the clock in its timed waits from the program's own.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <string_view>

#include "models/checker/support/strings.hpp"

namespace fencepost::checker {

/// Follows the line table of one assembly file, whose text must outlive this.
class LibraryClocks {
 public:
  void read_directive(std::string_view text) {
    const bool names_file = text.starts_with(".file");
    if (!names_file && !text.starts_with(".loc")) return;
    const std::string_view rest = without_blanks(text.substr(std::min(text.find_first_of(kBlanks), text.size())));
    const std::string_view number = rest.substr(0, rest.find_first_of(kBlanks));
    if (!names_file) {
      current_ = number;
    } else if (rest.find("/c++/") != std::string_view::npos) {
      const std::string_view path = rest.substr(0, rest.rfind('"'));
      headers_[number] = path.substr(path.find_last_of("/\"") + 1);
    }
  }

  /// The line, calling the runtime's function if it reads the clock for a timed wait.
  std::string redirected(std::string_view line) {
    std::string result(line);
    const std::size_t at = line.find("_ZNSt6chrono3_V212s");
    if (at == std::string_view::npos) return result;
    constexpr auto kWaits =
        std::to_array<std::string_view>({"condition_variable", "mutex", "shared_mutex", "atomic_futex.h"});
    constexpr std::string_view kSteady = "_ZNSt6chrono3_V212steady_clock3nowEv";
    constexpr std::string_view kSystem = "_ZNSt6chrono3_V212system_clock3nowEv";
    const bool in_wait = std::ranges::count(kWaits, headers_[current_]) != 0;
    if (line.substr(at).starts_with(kSteady) && in_wait) result.replace(at, kSteady.size(), "__fencepost_steady_now");
    // A semaphore waits on the system clock, and uses the steady one only for the caller's own deadline.
    if (line.substr(at).starts_with(kSystem) && (in_wait || headers_[current_] == "semaphore_base.h")) {
      result.replace(at, kSystem.size(), "__fencepost_system_now");
    }
    return result;
  }

 private:
  std::map<std::string_view, std::string_view> headers_;
  std::string_view current_;
};

}  // namespace fencepost::checker
