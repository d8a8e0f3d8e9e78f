#include "models/checker/orders/written.hpp"

#include <algorithm>
#include <array>

#include "models/checker/orders/parse.hpp"
#include "models/checker/orders/preprocessed.hpp"
#include "models/checker/support/interrupt.hpp"
#include "models/checker/support/parallel.hpp"
#include "models/checker/support/scratch.hpp"
#include "models/checker/toolchain/build.hpp"

namespace fencepost::checker {
namespace {

std::set<std::string> source_files_under(const std::vector<std::filesystem::path>& roots) {
  constexpr std::array<std::string_view, 10> kEndings{".h",   ".hh", ".hpp", ".hxx", ".inl",
                                                      ".ipp", ".c",  ".cc",  ".cpp", ".cxx"};
  std::set<std::string> files;
  for (const std::filesystem::path& root : roots) {
    if (!is_directory(root)) {
      files.insert(root);
      continue;
    }
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
      if (entry.is_regular_file() && std::ranges::count(kEndings, entry.path().extension().native()) > 0) {
        files.insert(canonical(entry.path()));
      }
    }
  }
  return files;
}

/// Empty if there is no such file.
std::string canonical_name(const std::string& file) {
  std::error_code missing;
  return std::filesystem::canonical(file, missing);
}

}  // namespace

WrittenCalls::WrittenCalls(std::vector<std::string> flags, Dialect dialect)
    : flags_(std::move(flags)), dialect_(std::move(dialect)) {}

bool WrittenCalls::is_wanted(const std::string& file) const {
  return dialect_.owner(file) == Owner::kUser && (dialect_.own.empty() || is_under(file, dialect_.own));
}

// Parsing costs several times as much as preprocessing, and scenarios share their headers. So a file is parsed only if
// it expands to code that no other scenario has had, and a scenario that brings no such file is not parsed at all.
void WrittenCalls::read_scenario(const std::filesystem::path& source) {
  Finished expanded = preprocess(source, flags_);
  if (expanded.status != 0) return;
  const Preprocessed text(std::move(expanded.output));
  std::set<std::string> unseen;
  {
    const std::lock_guard lock(mutex_);
    has_cpp_scenario_ |= source.extension() != ".c";
    for (const auto& [file, code] : text.code_by_file()) {
      if (!is_wanted(file)) continue;
      files_.insert(file);
      if (!code.empty() && expansions_.emplace(file, code).second) unseen.insert(file);
    }
  }
  if (!unseen.empty()) add(parse_calls(text.focused_on(unseen), source, flags_).calls, unseen);
}

void WrittenCalls::read_remaining_files(unsigned jobs) {
  const auto remaining = [&] {
    std::vector<std::string> files;
    std::ranges::copy_if(source_files_under(dialect_.own), std::back_inserter(files),
                         [&](const std::string& file) { return is_wanted(file) && !has_read(file); });
    return files;
  };
  std::vector<std::string> files = remaining();
  run_tasks(jobs, files.size(), [&](std::size_t index) {
    if (!interrupted()) read_alone(files[index]);
  });
  // These compile neither alone nor as part of another, such as the headers for another platform.
  files = remaining();
  run_tasks(jobs, files.size(), [&](std::size_t index) {
    if (!interrupted()) add(parse_spelled_calls(files[index]), {files[index]});
  });
}

// Reads the file and the unread ones that it includes, unless they do not compile.
void WrittenCalls::read_alone(const std::filesystem::path& file) {
  const bool is_c = file.extension() == ".c" || (file.extension() == ".h" && !has_cpp_scenario_);
  const ScratchFolder folder;
  const std::filesystem::path source = folder / (is_c ? "empty.c" : "empty.cpp");
  write_file(source, "");
  std::vector<std::string> flags = flags_;
  flags.insert(flags.end(), {"-include", file});
  Finished expanded = preprocess(source, flags);
  if (expanded.status != 0) return;

  const Preprocessed text(std::move(expanded.output));
  std::set<std::string> unread;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [included, code] : text.code_by_file()) {
      if (is_wanted(included) && !has_read(included)) unread.insert(included);
    }
  }
  if (unread.empty()) return;
  ParsedCalls parsed = parse_calls(text.focused_on(unread), source, flags_);
  if (!parsed.has_errors) add(std::move(parsed.calls), unread);
}

void WrittenCalls::add(std::vector<WrittenCall> calls, const std::set<std::string>& files) {
  const std::lock_guard lock(mutex_);
  files_.insert(files.begin(), files.end());
  for (WrittenCall& call : calls) {
    call.file = canonical_name(call.file);
    if (!files.contains(call.file)) continue;
    if (!call.callee_file.empty()) {
      const Owner owner = dialect_.owner(canonical_name(call.callee_file));
      if (owner == Owner::kLibrary) continue;  // The library chooses the orders, as for an atomic shared_ptr.
      call.certain |= owner == Owner::kAtomics;
    }
    calls_.push_back(std::move(call));
  }
}

}  // namespace fencepost::checker
