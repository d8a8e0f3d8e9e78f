#include "models/checker/orders/unreached.hpp"

#include <algorithm>
#include <set>

namespace fencepost::checker {
namespace {

/// A written operation with a known order.
struct Candidate {
  Position position;  ///< The column is known only for an operator that the compiler inlined.
  int last_line;
  int ordinal;
  std::string name;
  Operation operation;
  Order order;
  Order failure;

  auto operator<=>(const Candidate&) const = default;

  bool spans(const Position& other) const {
    return other.file == position.file && other.line >= position.line && other.line <= last_line &&
           (position.column == 0 || position.column == other.column);
  }
};

// Each once, however many scenarios include it. In a template, the syntax tree may not tell `flag = true` or
// `item.load()` from other code, but what the compiler inlined into an instantiation does.
std::set<Candidate> candidates(const Scenarios& scenarios, const WrittenCalls& written) {
  std::vector<InlinedCall> inlined;
  for (const auto& scenario : scenarios) std::ranges::copy(scenario->inlined(), std::back_inserter(inlined));

  std::set<Candidate> all;
  for (const auto& [position, name, as_operator] : inlined) {
    if (as_operator)
      all.insert({position, position.line, 0, kOperatorName, *as_operator, Order::kSeqCst, Order::kRelaxed});
  }
  for (const WrittenCall& call : written.calls()) {
    if (!call.order) continue;
    const bool is_operator = call.name == kOperatorName;
    const bool is_inlined = std::ranges::any_of(inlined, [&](const InlinedCall& each) {
      return spans(call, each.position) && (is_operator ? each.as_operator == call.operation : each.name == call.name);
    });
    if (is_operator && is_inlined) continue;  // It is listed above, with its column.
    if (!call.certain && !is_inlined) continue;
    all.insert({{call.file, call.first_line, 0},
                call.last_line,
                call.ordinal,
                call.name,
                call.operation,
                *call.order,
                call.failure});
  }
  return all;
}

/// A position at which an operation was performed.
struct Visit {
  Position position;
  Operation operation;
  Order order;

  auto operator<=>(const Visit&) const = default;
};

/// Whether the visit's column is that of this call alone. All calls in one use of a macro share its column.
bool is_only_for(const Visit& visit, const Candidate& call) {
  const std::string line = source_text(visit.position);
  const auto column = static_cast<std::size_t>(std::max(visit.position.column - 1, 0));
  return column < line.size() && (line[column] == '(' || line.compare(column, call.name.size(), call.name) == 0);
}

}  // namespace

std::vector<SourceSite> unreached_sites(const Scenarios& scenarios, const WrittenCalls& written) {
  std::set<Visit> visits;
  for (const auto& scenario : scenarios) {
    for (const auto& [raw, origin] : scenario->reached()) {
      visits.insert({origin.innermost, raw.operation, raw.order});
      visits.insert({origin.levels[0].position, raw.operation, raw.order});
    }
  }
  // Preprocessed text has no columns, so calls and visits are paired by line: first those that agree in operation
  // and order, and then the rest, since a compiler may turn an exchange whose result is unused into a store.
  std::set<Candidate> calls = candidates(scenarios, written);
  for (const bool exactly : {true, false}) {
    std::erase_if(calls, [&](const Candidate& call) {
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
  for (const Candidate& call : calls) {
    std::ranges::copy(sites_at(call.position, call.operation, call.order, call.failure), std::back_inserter(sites));
  }
  return sites;
}

}  // namespace fencepost::checker
