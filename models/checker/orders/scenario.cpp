#include "models/checker/orders/scenario.hpp"

#include <algorithm>

#include "models/checker/parser/names.hpp"
#include "models/checker/support/interrupt.hpp"
#include "models/checker/support/strings.hpp"
#include "models/checker/toolchain/build.hpp"

namespace fencepost::checker {
namespace {

bool mentions(std::string_view text, std::string_view name) {
  for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    const std::size_t end = at + name.size();
    if ((at == 0 || !is_name_letter(text[at - 1])) && (end == text.size() || !is_name_letter(text[end]))) return true;
  }
  return false;
}

/// Whether the frame's statement hands on an order that its function was given.
bool passes_order_on(const Frame& frame) {
  const Die original = frame.function.reference(DW_AT_abstract_origin);
  for (const Die& parameter : (original ? original : frame.function).children()) {
    if (parameter.tag() != DW_TAG_formal_parameter || parameter.name().empty()) continue;
    const Die type = parameter.type();
    if (!type.name().ends_with("memory_order") && !type.bare().name().ends_with("memory_order")) continue;
    std::string statement = source_text(frame.position, 4);
    statement.erase(0, static_cast<std::size_t>(std::max(frame.position.column - 1, 0)));
    if (mentions(statement.substr(0, statement.find(';')), parameter.name())) return true;
  }
  return false;
}

bool applies(const Change& change, const SourceSite& site, const Origin& origin) {
  return change.site == site && (change.level == 0 || (change.level < origin.levels.size() &&
                                                       origin.levels[change.level].position == change.caller));
}

}  // namespace

std::vector<SourceSite> Reached::sites() const {
  if (origin.levels.empty()) return {};
  return sites_at(origin.levels[0].position, raw.operation, raw.order, raw.failure);
}

Scenario::Scenario(const std::filesystem::path& source, const std::vector<std::string>& flags, SearchRequest request,
                   const Dialect& dialect, const WrittenCalls& written, const std::function<TimeLimit()>& limit)
    : source_(source), program_(folder_ / "program"), written_(written) {
  const Stopwatch compiling;
  unless_interrupted([&] { build({{source}, flags, program_}); });
  debug_.emplace(program_, dialect);
  find_inlined_calls();
  compile_seconds_ = compiling.seconds();

  const Stopwatch searching;
  const Model model = request.model;
  request.program = program_;
  as_written_ = searches_.emplace(std::move(request)).search([](Reordering&) {}, model, limit());
  search_seconds_ = searching.seconds();
  for (const Site& site : sites_of(*as_written_.results)) {
    if (!origin(site).levels.empty()) reached_.push_back({site, origin(site)});
  }
}

void Scenario::find_inlined_calls() {
  for (const auto& [position, function] : debug_->inlined_calls()) {
    if (!written_.has_read(position.file)) continue;
    if (debug_->dialect().owner(debug_->declaration(function).file) != Owner::kAtomics) continue;
    inlined_.push_back({position, std::string(function.stem()), operation_of_operator(function.name())});
  }
}

const Origin& Scenario::origin(const Site& site) {
  const std::lock_guard lock(mutex_);
  const auto known = origins_.find(site.pc);
  return known != origins_.end() ? known->second : origins_[site.pc] = find_origin(site);
}

Origin Scenario::find_origin(const Site& site) {
  const Frames frames = debug_->frames(site.pc);
  std::size_t at = first_user_frame(frames);
  if (at == frames.size() || calls_library(frames, at)) return {};
  Origin origin{frames[at].position, {}, wrapper_called(frames, at)};

  // An acquire load in the user's own frame that no builtin there asks for is the compiler's, on the guard of a static.
  const auto written_here = [&](const WrittenCall& call) {
    return call.name.starts_with("__") && spans(call, origin.innermost);
  };
  if (at == 0 && site.operation == Operation::kLoad && site.order == Order::kAcquire &&
      written_.has_read(origin.innermost.file) && std::ranges::none_of(written_.calls(), written_here)) {
    return {};
  }
  const auto is_users = [&](std::size_t frame) { return frame < frames.size() && frames[frame].owner == Owner::kUser; };
  while (is_users(at + 1) && passes_order_on(frames[at])) ++at;
  for (; is_users(at); ++at) {
    const Die& function = frames[at].function;
    origin.levels.push_back({frames[at].position, debug_->declaration(function), std::string(function.stem())});
  }
  return origin;
}

bool Scenario::is_affected_by(const Plan& plan) const {
  for (const Reached& reached : reached_) {
    for (const SourceSite& site : reached.sites()) {
      for (const Change& change : plan) {
        if (applies(change, site, reached.origin)) return true;
      }
    }
  }
  return false;
}

Reorder Scenario::reorder(const Plan& plan) {
  return [this, plan](Reordering& reordering) {
    const Reached reached{reordering.site, origin(reordering.site)};
    for (const SourceSite& site : reached.sites()) {
      for (const Change& change : plan) {
        if (!applies(change, site, reached.origin)) continue;
        (site.role == Role::kCasFailure ? reordering.failure : reordering.order) = change.order;
      }
    }
  };
}

}  // namespace fencepost::checker
