// The atomic operations that are written in the user's source, whether or not any code was made for them.
#pragma once

#include <filesystem>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "models/checker/parser/records.hpp"
#include "models/checker/report/source.hpp"

namespace fencepost::checker {

inline bool spans(const WrittenCall& call, const Position& position) {
  return position.file == call.file && position.line >= call.first_line && position.line <= call.last_line;
}

/// Reads every source file under Dialect::own or, if that is empty, the user's files that the scenarios include.
class WrittenCalls {
 public:
  WrittenCalls(std::vector<std::string> flags, Dialect dialect);

  /// May be called from several threads. A scenario that does not compile is left for its build to report.
  void read_scenario(const std::filesystem::path& source);
  /// After the scenarios: reads the files under Dialect::own that none of them includes.
  void read_remaining_files(unsigned jobs);

  /// One call may be listed several times.
  const std::vector<WrittenCall>& calls() const { return calls_; }
  bool has_read(const std::string& file) const { return files_.contains(file); }

 private:
  bool is_wanted(const std::string& file) const;
  void read_alone(const std::filesystem::path& file);
  void add(std::vector<WrittenCall> calls, const std::set<std::string>& files);

  const std::vector<std::string> flags_;
  const Dialect dialect_;

  std::mutex mutex_;  ///< Guards the rest while files are read.
  bool has_cpp_scenario_ = false;
  std::set<std::pair<std::string, std::string>> expansions_;  ///< A file and its code, once a thread has taken it on.
  std::set<std::string> files_;
  std::vector<WrittenCall> calls_;
};

}  // namespace fencepost::checker
