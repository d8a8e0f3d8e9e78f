// What a search found, in the user's own terms, ready to be printed or drawn.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/checker/report/source.hpp"

namespace fencepost::checker {

/// A sentence about one place in the source.
struct Remark {
  Position position;
  std::string text;
  std::string source;  ///< The line itself.
  std::vector<Position> callers;
};

/// One step of the execution.
struct Row {
  std::string thread;
  Position position;
  std::string action;
  std::string note;  ///< What it read from, and what it missed.
  bool faulty = false;
};

struct Link {
  enum class Kind : std::uint8_t { kStarts, kSynchronizes, kReads, kMisses, kClashes, kWaitsFor };
  Kind kind;
  std::size_t from;  ///< Indices of rows.
  std::size_t to;
};

struct Finding {
  std::string headline;
  std::vector<Remark> remarks;
  std::vector<Row> rows;
  std::vector<Link> links;
  std::vector<std::string> notes;
  std::string output;  ///< What the execution printed.
};

/// Everything but the headline.
std::string to_text(const Finding& finding);

/// The execution as Graphviz source: a column for each thread.
std::string to_dot(const Finding& finding);

}  // namespace fencepost::checker
