// One program of `orders`: built once, and searched with many orders.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "models/checker/client/reordered.hpp"
#include "models/checker/orders/site.hpp"
#include "models/checker/orders/written.hpp"
#include "models/checker/report/debug_info.hpp"
#include "models/checker/support/scratch.hpp"

namespace fencepost::checker {

/// A function of the user's on the way to an operation.
struct Level {
  Position position;
  Position function;  ///< Where the function is declared.
  std::string name;
};

/// Where an operation of the program comes from.
struct Origin {
  Position innermost;         ///< The user's line that performs it.
  std::vector<Level> levels;  ///< The line that chooses its order, then the callers. None if the library chooses.
  std::string wrapper;        ///< The function of Dialect::wrappers that the line calls.
};

/// An operation that a search performed.
struct Reached {
  Site raw;
  Origin origin;

  std::vector<SourceSite> sites() const;
};

/// A call of the atomics library that the compiler inlined into the user's code.
struct InlinedCall {
  Position position;
  std::string name;
  std::optional<Operation> as_operator;  ///< What it does, if it is an operator.
};

/// Runs a site with another order.
struct Change {
  SourceSite site;
  Order order;
  std::size_t level = 0;  ///< If not 0, only where Origin::levels has `caller` at this level.
  Position caller = {};
};
using Plan = std::vector<Change>;

/// May be used from several threads.
class Scenario {
 public:
  /// Compiles the source, and searches it as written. `written` must outlive this.
  Scenario(const std::filesystem::path& source, const std::vector<std::string>& flags, SearchRequest request,
           const Dialect& dialect, const WrittenCalls& written, const std::function<TimeLimit()>& limit);

  const std::filesystem::path& source() const { return source_; }
  const std::filesystem::path& program() const { return program_; }
  const SearchResult& as_written() const { return as_written_; }
  double compile_seconds() const { return compile_seconds_; }
  double search_seconds() const { return search_seconds_; }

  /// The user's operations that the search as written performed.
  const std::vector<Reached>& reached() const { return reached_; }
  const std::vector<InlinedCall>& inlined() const { return inlined_; }

  /// If not, the plan cannot change any execution.
  bool is_affected_by(const Plan& plan) const;

  Reorder reorder(const Plan& plan);
  ReorderedProgram& searches() { return *searches_; }

 private:
  void find_inlined_calls();
  const Origin& origin(const Site& site);
  Origin find_origin(const Site& site);

  ScratchFolder folder_;
  std::filesystem::path source_;
  std::filesystem::path program_;
  const WrittenCalls& written_;
  std::optional<ReorderedProgram> searches_;
  SearchResult as_written_;
  double compile_seconds_ = 0;
  double search_seconds_ = 0;
  std::vector<Reached> reached_;
  std::vector<InlinedCall> inlined_;

  std::mutex mutex_;  ///< Guards the rest.
  std::optional<DebugInfo> debug_;
  std::map<decltype(Site::pc), Origin> origins_;
};

using Scenarios = std::vector<std::unique_ptr<Scenario>>;

}  // namespace fencepost::checker
