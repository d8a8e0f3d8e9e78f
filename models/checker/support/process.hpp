// Starts other programs, never through a shell. Everything here may be called from several threads.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace fencepost::checker {

struct Finished {
  int status;          ///< The exit code, or 128 plus the signal that ended the program.
  std::string output;  ///< Standard output and standard error together.
};

/// Runs a program to its end, with `variable` ("NAME=value") added to its environment. Throws UsageError if it cannot
/// be started.
Finished run_and_capture(const std::vector<std::string>& argv, const std::string& variable = "");

/// Runs a program to its end on the user's terminal, likewise.
void run_on_terminal(const std::vector<std::string>& argv, const std::string& variable);

/// An open file, closed at the end of the scope.
class Descriptor {
 public:
  Descriptor() = default;
  /// Takes the result of the system call `call`, and throws if that failed.
  Descriptor(int number, const char* call);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int number() const { return number_; }

 private:
  int number_ = -1;
};

/// A program that runs away from the terminal and its Ctrl-C. Neither it nor any process that it forks outlives this
/// object, even if the command is killed.
class Job {
 public:
  /// Adds `variable` to the environment, discards standard output and writes standard error to `errors`.
  Job(const std::vector<std::string>& argv, const std::string& variable, const std::filesystem::path& errors);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() { finish(); }

  /// Returns as soon as the program has ended, or false once the time is up.
  bool ends_within(std::chrono::milliseconds time) const;

  /// Kills whatever is left of the job. Returns the program's status, as in Finished.
  int finish();

 private:
  pid_t leader_ = 0;
  Descriptor exit_;
  Descriptor lifeline_;
  std::optional<int> status_;
};

}  // namespace fencepost::checker
