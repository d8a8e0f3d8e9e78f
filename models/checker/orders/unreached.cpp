#include "models/checker/orders/unreached.hpp"

#include <algorithm>
#include <array>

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

/// Each call once, however many scenarios include it.
std::vector<WrittenCall> all_written_calls(const Scenarios& scenarios, const Dialect& dialect) {
  std::vector<WrittenCall> calls;
  std::set<std::string> not_included = source_files_under(dialect.own);
  for (const auto& scenario : scenarios) {
    calls.insert(calls.end(), scenario->written().begin(), scenario->written().end());
    for (const std::string& file : scenario->files()) not_included.erase(file);
  }
  for (const std::string& file : not_included) {
    const std::string text = contents(file);
    const Tokens tokens(text, file, [&](const std::string& name) { return dialect.owner(name) == Owner::kUser; });
    std::ranges::move(written_calls(tokens), std::back_inserter(calls));
  }
  std::erase_if(calls, [](const WrittenCall& call) { return !call.certain || !call.order; });
  std::ranges::sort(calls);
  calls.erase(std::unique(calls.begin(), calls.end()), calls.end());
  return calls;
}

/// A position at which an operation was performed.
struct Visit {
  Position position;
  Operation operation;
  Order order;

  auto operator<=>(const Visit&) const = default;
};

/// Whether the visit's column is that of this call alone. All calls in one use of a macro share its column.
bool is_only_for(const Visit& visit, const WrittenCall& call) {
  const std::string line = source_text(visit.position);
  const auto column = static_cast<std::size_t>(std::max(visit.position.column - 1, 0));
  return column < line.size() && (line[column] == '(' || line.compare(column, call.name.size(), call.name) == 0);
}

}  // namespace

std::vector<SourceSite> unreached_sites(const Scenarios& scenarios, const Dialect& dialect) {
  std::set<Visit> visits;
  for (const auto& scenario : scenarios) {
    for (const auto& [raw, origin] : scenario->reached()) {
      visits.insert({origin.innermost, raw.operation, raw.order});
      visits.insert({origin.levels[0].position, raw.operation, raw.order});
    }
  }
  // Preprocessed text has no columns, so calls and visits are paired by line: first those that agree in operation
  // and order, and then the rest, since a compiler may turn an exchange whose result is unused into a store.
  std::vector<WrittenCall> calls = all_written_calls(scenarios, dialect);
  for (const bool exactly : {true, false}) {
    std::erase_if(calls, [&](const WrittenCall& call) {
      const auto visit = std::ranges::find_if(visits, [&](const Visit& each) {
        return call.spans(each.position) &&
               (!exactly || (each.operation == call.operation && each.order == call.order));
      });
      if (visit == visits.end()) return false;
      if (is_only_for(*visit, call)) visits.erase(visit);
      return true;
    });
  }
  std::vector<SourceSite> sites;
  for (const WrittenCall& call : calls) {
    std::ranges::copy(sites_at({call.file, call.first_line, call.column}, call.operation, *call.order, call.failure),
                      std::back_inserter(sites));
  }
  return sites;
}

}  // namespace fencepost::checker
