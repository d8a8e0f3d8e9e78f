// A translation unit of libclang's, and its cursors in C++'s terms.
#pragma once

#include <clang-c/Index.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace fencepost::checker {

/// A token, a comment or a part of a directive, as offsets into Unit::text().
struct Lexeme {
  CXTokenKind kind;
  std::size_t begin;
  std::size_t end;
  int line;
};

/// The factories throw std::runtime_error if Clang cannot start on the file.
class Unit {
 public:
  /// Parses the file, but for the bodies of the functions in system headers.
  static Unit parsed(const std::string& file, const std::vector<const char*>& flags);
  /// Reads no header, which is enough for the file's tokens.
  static Unit alone(const std::string& file);

  CXTranslationUnit get() const { return unit_.get(); }
  std::string_view text() const;
  std::vector<Lexeme> lexemes() const;
  CXSourceLocation location_at(std::size_t offset) const;
  bool has_errors_outside_system_headers() const;

 private:
  Unit() = default;
  void adopt(CXTranslationUnit unit, const std::string& file);

  std::unique_ptr<void, void (*)(CXIndex)> index_{clang_createIndex(0, 0), clang_disposeIndex};
  std::unique_ptr<CXTranslationUnitImpl, void (*)(CXTranslationUnit)> unit_{nullptr, clang_disposeTranslationUnit};
  CXFile file_ = nullptr;
};

/// A line of the original source, as the preprocessor's line markers give it.
struct SourceLine {
  std::string file;
  int number;
};

/// Frees its argument.
std::string to_string(CXString text);

SourceLine line_of(CXSourceLocation location);
std::size_t offset_of(CXSourceLocation location);

inline CXSourceLocation begin_of(CXCursor cursor) { return clang_getRangeStart(clang_getCursorExtent(cursor)); }
inline CXSourceLocation end_of(CXCursor cursor) { return clang_getRangeEnd(clang_getCursorExtent(cursor)); }
inline std::string name_of(CXCursor cursor) { return to_string(clang_getCursorSpelling(cursor)); }
inline CXType type_of(CXCursor cursor) { return clang_getCanonicalType(clang_getCursorType(cursor)); }

std::vector<CXCursor> children_of(CXCursor cursor);

}  // namespace fencepost::checker
