#include "models/checker/parser/unit.hpp"

#include <array>
#include <span>
#include <stdexcept>

namespace fencepost::checker {

// Only the indexer can skip the bodies in system headers and keep the others, so it does the parsing.
Unit Unit::parsed(const std::string& file, const std::vector<const char*>& flags) {
  Unit result;
  const std::unique_ptr<void, void (*)(CXIndexAction)> action(clang_IndexAction_create(result.index_.get()),
                                                              clang_IndexAction_dispose);
  IndexerCallbacks none{};
  CXTranslationUnit unit = nullptr;
  clang_indexSourceFile(action.get(), nullptr, &none, sizeof none, CXIndexOpt_SkipParsedBodiesInSession, file.c_str(),
                        flags.data(), static_cast<int>(flags.size()), nullptr, 0, &unit, CXTranslationUnit_KeepGoing);
  result.adopt(unit, file);
  return result;
}

Unit Unit::alone(const std::string& file) {
  constexpr std::array kFlags{"-xc++", "-std=gnu++20", "-w"};
  Unit result;
  result.adopt(clang_parseTranslationUnit(result.index_.get(), file.c_str(), kFlags.data(), kFlags.size(), nullptr, 0,
                                          CXTranslationUnit_SingleFileParse | CXTranslationUnit_SkipFunctionBodies),
               file);
  return result;
}

void Unit::adopt(CXTranslationUnit unit, const std::string& file) {
  unit_.reset(unit);
  file_ = clang_getFile(unit, file.c_str());
  if (file_ == nullptr) throw std::runtime_error("libclang cannot read " + file);
}

std::string_view Unit::text() const {
  std::size_t size = 0;
  const char* bytes = clang_getFileContents(get(), file_, &size);
  return {bytes, size};
}

std::vector<Lexeme> Unit::lexemes() const {
  CXToken* tokens = nullptr;
  unsigned count = 0;
  clang_tokenize(get(), clang_getRange(location_at(0), location_at(text().size())), &tokens, &count);
  std::vector<Lexeme> all;
  all.reserve(count);
  for (const CXToken& token : std::span(tokens, count)) {
    const CXSourceRange extent = clang_getTokenExtent(get(), token);
    unsigned line = 0;
    unsigned begin = 0;
    clang_getFileLocation(clang_getRangeStart(extent), nullptr, &line, nullptr, &begin);
    all.push_back({clang_getTokenKind(token), begin, offset_of(clang_getRangeEnd(extent)), static_cast<int>(line)});
  }
  clang_disposeTokens(get(), tokens, count);
  return all;
}

CXSourceLocation Unit::location_at(std::size_t offset) const {
  return clang_getLocationForOffset(get(), file_, static_cast<unsigned>(offset));
}

bool Unit::has_errors_outside_system_headers() const {
  for (unsigned index = 0; index < clang_getNumDiagnostics(get()); ++index) {
    const std::unique_ptr<void, void (*)(CXDiagnostic)> diagnostic(clang_getDiagnostic(get(), index),
                                                                   clang_disposeDiagnostic);
    if (clang_getDiagnosticSeverity(diagnostic.get()) >= CXDiagnostic_Error &&
        clang_Location_isInSystemHeader(clang_getDiagnosticLocation(diagnostic.get())) == 0) {
      return true;
    }
  }
  return false;
}

std::string to_string(CXString text) {
  const char* bytes = clang_getCString(text);
  std::string copy = bytes == nullptr ? "" : bytes;
  clang_disposeString(text);
  return copy;
}

SourceLine line_of(CXSourceLocation location) {
  CXString file;
  unsigned number = 0;
  clang_getPresumedLocation(location, &file, &number, nullptr);
  return {to_string(file), static_cast<int>(number)};
}

std::size_t offset_of(CXSourceLocation location) {
  unsigned offset = 0;
  clang_getFileLocation(location, nullptr, nullptr, nullptr, &offset);
  return offset;
}

std::vector<CXCursor> children_of(CXCursor cursor) {
  std::vector<CXCursor> children;
  const auto collect = [](CXCursor child, CXCursor, CXClientData list) {
    static_cast<std::vector<CXCursor>*>(list)->push_back(child);
    return CXChildVisit_Continue;
  };
  clang_visitChildren(cursor, collect, &children);
  return children;
}

}  // namespace fencepost::checker
