// Relates the changed lines of one source file to its statements, and to the lines that scenarios ran.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "models/checker/hotspot/coverage.hpp"
#include "models/checker/hotspot/patch.hpp"

namespace fencepost::checker {

class ChangedFile {
 public:
  ChangedFile(const std::string& path, std::vector<Hunk> hunks);

  /// Whether the line is part of a statement that changed.
  bool changes(int line) const;

  /// The changed lines of functions that were not run, and the lines next to code that was removed from such places.
  /// Comments, directives and declarations have nothing to run.
  std::set<int> unreached(const LinesRun& run) const;

 private:
  /// The text up to a semicolon or a brace.
  struct Statement {
    int first;
    int last;
    char end;
    bool acts;  ///< It is in a function, and does more than declare a name or shape the blocks.
  };

  std::vector<const Statement*> statements_in(int first, int count) const;
  bool is_reached(int line, const LinesRun& run) const;
  int unreached_beside(int removal, const LinesRun& run) const;

  std::vector<Hunk> hunks_;
  std::vector<Statement> statements_;
  std::set<int> code_lines_;
};

}  // namespace fencepost::checker
