#include "models/checker/orders/written.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "models/checker/support/strings.hpp"

namespace fencepost::checker {
namespace {

/// The methods, std::atomic_* functions and builtins of one name. A "_" at either end stands for any more.
struct Family {
  std::string_view stem;
  Operation operation;
  std::size_t values;  ///< How many arguments of the method are not orders.
  bool distinctive;    ///< Other classes hardly have a method of this name.
};

constexpr std::array<Family, 12> kFamilies{{{"load", Operation::kLoad, 0, false},
                                            {"store", Operation::kStore, 1, false},
                                            {"exchange", Operation::kUpdate, 1, false},
                                            {"fetch_", Operation::kUpdate, 1, false},
                                            {"_fetch", Operation::kUpdate, 1, false},
                                            {"test_and_set", Operation::kUpdate, 0, false},
                                            {"compare_exchange_", Operation::kCas, 2, true},
                                            {"compare_exchange", Operation::kCas, 2, false},
                                            {"thread_fence", Operation::kFence, 0, false},
                                            {"test", Operation::kLoad, 0, false},
                                            {"wait", Operation::kLoad, 1, false},
                                            {"clear", Operation::kStore, 0, false}}};

/// In the order of the builtins' numbers.
constexpr std::array<std::pair<std::string_view, Order>, 6> kSpellings{{{"relaxed", Order::kRelaxed},
                                                                        {"consume", Order::kAcquire},
                                                                        {"acquire", Order::kAcquire},
                                                                        {"release", Order::kRelease},
                                                                        {"acq_rel", Order::kAcqRel},
                                                                        {"seq_cst", Order::kSeqCst}}};

bool strip_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

const Family* family_of(std::string_view name) {
  if (name.ends_with("_explicit")) name.remove_suffix(9);
  if (name.ends_with("_n")) name.remove_suffix(2);
  const auto found = std::ranges::find_if(kFamilies, [&](const Family& family) {
    return name == family.stem || (family.stem.ends_with('_') && name.starts_with(family.stem)) ||
           (family.stem.starts_with('_') && name.ends_with(family.stem));
  });
  return found == kFamilies.end() ? nullptr : &*found;
}

Order failure_order_for(Order success) {
  return success == Order::kSeqCst ? success : acquires(success) ? Order::kAcquire : Order::kRelaxed;
}

class CallFinder {
 public:
  explicit CallFinder(const std::vector<Token>& tokens) : tokens_(tokens) {
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      if (text(at) == "atomic" || text(at).starts_with("atomic_")) note_atomic_variable(at);
      if (text(at) == "=") note_order_constant(at);
    }
  }

  std::vector<WrittenCall> calls() const {
    std::vector<WrittenCall> found;
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      std::optional<WrittenCall> call = text(at + 1) == "(" ? call_at(at) : std::nullopt;
      if (!call) continue;
      if (!found.empty() && found.back().file == call->file && found.back().first_line == call->first_line) {
        call->ordinal = found.back().ordinal + 1;
      }
      found.push_back(std::move(*call));
    }
    return found;
  }

 private:
  struct Range {
    std::size_t begin;
    std::size_t end;
  };

  std::string_view text(std::size_t at) const { return at < tokens_.size() ? tokens_[at].text : ""; }
  bool is_one_of(std::size_t at, std::string_view letters) const {
    return text(at).size() == 1 && letters.find(text(at)[0]) != std::string_view::npos;
  }

  void note_atomic_variable(std::size_t at) {
    int depth = 0;
    for (++at; at < tokens_.size() && text(at) != ";" && (depth > 0 || text(at) == "<"); ++at) {
      depth += text(at) == "<" ? 1 : text(at) == ">" ? -1 : 0;
    }
    // Each declarator of "a{1}, b[2], *c;". In a list of parameters, a comma is followed by a type and then a name.
    for (;; ++at) {
      while (is_one_of(at, "&*")) ++at;
      if (text(at).empty() || !is_name_letter(text(at)[0]) || !is_one_of(at + 1, ",;=[{()")) return;
      atomics_.insert(text(at));
      for (depth = 0; at < tokens_.size() && (depth > 0 || !is_one_of(at, ",;)")); ++at) {
        depth += is_one_of(at, "([{") ? 1 : is_one_of(at, ")]}") ? -1 : 0;
      }
      if (text(at) != ",") return;
    }
  }

  /// `constexpr auto kPublish = std::memory_order_release;`
  void note_order_constant(std::size_t equals) {
    std::size_t end = equals + 1;
    while (end < equals + 10 && text(end) != ";") ++end;
    if (const auto order = order_in({equals + 1, end}, false)) constants_.emplace(text(equals - 1), *order);
  }

  std::optional<Order> order_in(Range argument, bool numbered) const {
    std::string joined;
    for (std::size_t at = argument.begin; at < argument.end; ++at) {
      if (!is_one_of(at, "():") && text(at) != "std" && text(at) != "boost") joined += text(at);
      if (text(at) == ",") joined.clear();  // The comma operator.
    }
    if (const auto constant = constants_.find(joined); constant != constants_.end()) return constant->second;
    if (numbered && joined.size() == 1 && joined[0] >= '0' && joined[0] <= '5') {
      return kSpellings.at(static_cast<std::size_t>(joined[0] - '0')).second;
    }
    std::string_view name = joined;
    if (!strip_prefix(name, "memory_order_") && !strip_prefix(name, "memory_order")) return std::nullopt;
    for (const auto& [spelling, order] : kSpellings) {
      if (name == spelling) return order;
    }
    return std::nullopt;
  }

  /// The last one ends at the closing parenthesis. A call without arguments gives one empty range.
  std::vector<Range> arguments(std::size_t open) const {
    std::vector<Range> all{{open + 1, open + 1}};
    int depth = 0;
    for (std::size_t at = open + 1; at < tokens_.size() && (depth > 0 || text(at) != ")"); ++at) {
      depth += is_one_of(at, "([{") ? 1 : is_one_of(at, ")]}") ? -1 : 0;
      if (depth == 0 && text(at) == ",") all.push_back({at + 1, at + 1});
      all.back().end = at + 1;
    }
    return all;
  }

  /// Whether the object before the "." or "->" that ends at `at` was declared atomic.
  bool on_atomic_variable(std::size_t at) const {
    at -= text(at) == "." ? 1U : 2U;
    for (int depth = 0; at < tokens_.size() && (depth > 0 || text(at) == "]"); --at) {
      depth += text(at) == "]" ? 1 : text(at) == "[" ? -1 : 0;
    }
    return atomics_.contains(text(at));
  }

  std::optional<WrittenCall> call_at(std::size_t at) const {
    std::string_view name = text(at);
    const bool method = text(at - 1) == "." || (text(at - 1) == ">" && text(at - 2) == "-");
    const bool builtin = strip_prefix(name, "__atomic_") || strip_prefix(name, "__c11_atomic_");
    const bool function = !builtin && (strip_prefix(name, "atomic_flag_") || strip_prefix(name, "atomic_"));
    const Family* family = method || builtin || function ? family_of(name) : nullptr;
    if (family == nullptr) return std::nullopt;

    const std::vector<Range> given = arguments(at + 1);
    const std::size_t count = given[0].begin == given[0].end ? 0 : given.size();
    const std::optional<Order> last = order_in(given.back(), builtin);
    const std::size_t values = family->values + (method || family->operation == Operation::kFence ? 0 : 1);
    WrittenCall call{.file = *tokens_[at].file,
                     .first_line = tokens_[at].line,
                     .last_line = tokens_[std::min(given.back().end, tokens_.size() - 1)].line,
                     .column = 0,
                     .ordinal = 0,
                     .name = std::string(text(at)),
                     .operation = family->operation,
                     .order = count == values && !last && !builtin ? Order::kSeqCst : last,
                     .failure = Order::kRelaxed,
                     .certain = last || builtin || family->distinctive || (method && on_atomic_variable(at - 1))};
    if (call.operation == Operation::kCas && call.order) {
      const bool two_orders = count > values + 1 && last;
      call.failure = two_orders ? *last : failure_order_for(*call.order);
      if (two_orders) call.order = order_in(given[count - 2], builtin);
    }
    return call;
  }

  const std::vector<Token>& tokens_;
  std::set<std::string_view> atomics_;
  std::map<std::string, Order, std::less<>> constants_;
};

}  // namespace

std::vector<WrittenCall> written_calls(const Tokens& tokens) { return CallFinder(tokens.all()).calls(); }

}  // namespace fencepost::checker
