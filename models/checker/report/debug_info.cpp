#include "models/checker/report/debug_info.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>

#include "models/checker/report/locals.hpp"

namespace fencepost::checker {
namespace {

// Only the program's own file is read: no separate debug files, and no debuginfod server.
constexpr Dwfl_Callbacks kOwnFileOnly{.find_elf = nullptr,
                                      .find_debuginfo = [](Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*,
                                                           const char*, GElf_Word, char**) { return -1; },
                                      .section_address = dwfl_offline_section_address,
                                      .debuginfo_path = nullptr};

Die unit_of(Dwarf_CU* unit) {
  Dwarf_Die die;
  return dwarf_cu_die(unit, &die, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) != nullptr ? Die(die) : Die();
}

std::optional<Variable> holder(const std::map<std::uint64_t, Die>& variables, std::uint64_t address) {
  const auto after = variables.upper_bound(address);
  if (after == variables.begin()) return std::nullopt;
  const auto& [start, die] = *std::prev(after);
  if (address != start && address - start >= die.type().size()) return std::nullopt;
  return Variable{die, start};
}

/// Appends the inlined calls under `scope` that hold `pc`, outermost first.
void add_inlined(const Die& scope, std::uint64_t pc, std::vector<Die>& calls) {
  for (const Die& child : scope.children()) {
    const bool call = child.tag() == DW_TAG_inlined_subroutine;
    if (call && child.contains(pc)) {
      calls.push_back(child);
      add_inlined(child, pc, calls);
      return;
    }
    if (child.tag() == DW_TAG_lexical_block) {
      const std::size_t before = calls.size();
      add_inlined(child, pc, calls);
      if (calls.size() > before) return;
    }
  }
}

}  // namespace

std::size_t first_user_frame(const Frames& frames) {
  return static_cast<std::size_t>(std::ranges::find(frames, Owner::kUser, &Frame::owner) - frames.begin());
}

bool calls_library(const Frames& frames, std::size_t caller) {
  return caller > 0 && frames[caller - 1].owner == Owner::kLibrary;
}

std::string wrapper_called(const Frames& frames, std::size_t caller) {
  if (caller == 0 || frames[caller - 1].owner != Owner::kWrapper) return "";
  std::string name(frames[caller - 1].function.stem());
  for (const Frame& inner : std::span(frames).first(caller - 1)) {
    if (inner.function.stem().starts_with("memory_order_")) name += " with " + std::string(inner.function.stem());
  }
  return name;
}

DebugInfo::DebugInfo(const std::filesystem::path& program, Dialect dialect)
    : dialect_(std::move(dialect)), session_(dwfl_begin(&kOwnFileOnly), dwfl_end) {
  module_ = dwfl_report_offline(session_.get(), "program", program.c_str(), -1);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  Dwarf_Addr bias = 0;
  Dwarf* dwarf = dwfl_module_getdwarf(module_, &bias);
  Dwarf_Die die;
  for (Dwarf_CU* unit = nullptr; dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &die, nullptr) == 0;) {
    index(Die(die));
  }
}

// libdw's own look-ups need .debug_aranges, which Clang leaves out, and miss functions nested in local classes.
void DebugInfo::index(const Die& parent) {
  for (const Die& die : parent.children()) {
    if (die.tag() == DW_TAG_subprogram) {
      Dwarf_Addr base = 0;
      Dwarf_Addr start = 0;
      Dwarf_Addr end = 0;
      for (ptrdiff_t next = 0; (next = dwarf_ranges(die.raw(), next, &base, &start, &end)) > 0;) {
        if (start > 1 && start < end) functions_.emplace(start, die);  // The linker zeroes the copies that it drops.
      }
    } else if (die.tag() == DW_TAG_variable) {
      index_variable(die);
    } else if (die.tag() == DW_TAG_inlined_subroutine) {
      inlined_.push_back(die);
    } else if (die.is_record() || die.tag() == DW_TAG_base_type) {
      types_.emplace(die.stem(), die);
    }
    index(die);
  }
}

void DebugInfo::index_variable(const Die& variable) {
  auto location = variable.attribute(DW_AT_location);
  Dwarf_Op* steps = nullptr;
  std::size_t count = 0;
  if (!location || dwarf_getlocation(&*location, &steps, &count) != 0 || count == 0) return;
  Dwarf_Addr address = steps[0].number;
  if (steps[0].atom == DW_OP_addrx) {
    Dwarf_Attribute entry;
    if (dwarf_getlocation_attr(&*location, steps, &entry) != 0 || dwarf_formaddr(&entry, &address) != 0) return;
  }
  if (count == 1 && (steps[0].atom == DW_OP_addr || steps[0].atom == DW_OP_addrx) && address != 0) {
    globals_.emplace(address, variable);
  } else if (count == 2 && (steps[1].atom == DW_OP_form_tls_address || steps[1].atom == DW_OP_GNU_push_tls_address)) {
    thread_locals_.emplace(address, variable);
  }
}

Die DebugInfo::function_at(std::uint64_t pc) const {
  const auto after = functions_.upper_bound(pc);
  if (after == functions_.begin()) return {};
  const Die& function = std::prev(after)->second;
  return function.contains(pc) ? function : Die();
}

const std::string& DebugInfo::canonical(const char* file, const Die& unit) {
  const auto [entry, is_new] = files_.try_emplace(file);
  if (is_new && file != nullptr) {
    auto folder = unit.attribute(DW_AT_comp_dir);
    const char* compiled_in = folder ? dwarf_formstring(&*folder) : nullptr;
    const std::filesystem::path path = std::filesystem::path(compiled_in != nullptr ? compiled_in : "") / file;
    std::error_code unreadable;
    entry->second = std::filesystem::weakly_canonical(path, unreadable);
    if (unreadable) entry->second = path.lexically_normal();
    if (path.filename().native().starts_with('<')) entry->second.clear();  // "<built-in>"
  }
  return entry->second;
}

Position DebugInfo::position(const Die& die, unsigned file, unsigned line, unsigned column) {
  const auto index = die.attribute(file);
  if (!index) return {};
  const Die unit = unit_of(index->cu);
  Dwarf_Files* files = nullptr;
  if (dwarf_getsrcfiles(unit.raw(), &files, nullptr) != 0) return {};
  return {canonical(dwarf_filesrc(files, die.number(file).value_or(0), nullptr, nullptr), unit),
          static_cast<int>(die.number(line).value_or(0)), static_cast<int>(die.number(column).value_or(0))};
}

Position DebugInfo::declaration(const Die& die) {
  return position(die, DW_AT_decl_file, DW_AT_decl_line, DW_AT_decl_column);
}

void DebugInfo::add_frames(std::uint64_t pc, Frames& frames) {
  const Die function = function_at(pc);
  if (!function) return;
  const Die unit = unit_of(function.raw()->cu);
  Position at;
  if (Dwarf_Line* line = dwarf_getsrc_die(unit.raw(), pc)) {
    at.file = canonical(dwarf_linesrc(line, nullptr, nullptr), unit);
    dwarf_lineno(line, &at.line);
    dwarf_linecol(line, &at.column);
  }
  std::vector<Die> calls{function};
  add_inlined(function, pc, calls);
  for (; !calls.empty(); calls.pop_back()) {
    if (at.line == 0) at = declaration(calls.back());  // Code that the compiler merged from several lines.
    frames.push_back({at, calls.back(), dialect_.owner(at.file)});
    at = position(calls.back(), DW_AT_call_file, DW_AT_call_line, DW_AT_call_column);
  }
}

Frames DebugInfo::frames(std::span<const std::uint64_t> return_addresses) {
  Frames all;
  for (const std::uint64_t address : return_addresses) {
    if (address != 0) add_frames(address - 1, all);
  }
  return all;
}

Frames DebugInfo::frames(const CallStack& stack) {
  return frames({stack.pc.data(), std::min<std::size_t>(stack.depth, stack.pc.size())});
}

std::optional<Variable> DebugInfo::global(std::uint64_t address) const { return holder(globals_, address); }

std::optional<Variable> DebugInfo::local(const Place& place) const {
  const std::uint64_t pc = place.origin.pc[0] - 1;
  const Die function = function_at(pc);
  Dwarf_Addr bias = 0;
  if (place.origin.depth == 0 || !function) return std::nullopt;
  return find_local(function, pc, place, dwfl_module_eh_cfi(module_, &bias));
}

std::optional<Variable> DebugInfo::variable(const Place& place) const {
  if (place.storage == Place::Storage::kStack) return local(place);
  if (place.storage != Place::Storage::kThreadLocal) return global(place.address);
  std::optional<Variable> found = holder(thread_locals_, place.address - place.base);
  if (found) found->address += place.base;
  return found;
}

std::string DebugInfo::symbol(std::uint64_t address) const {
  GElf_Off offset = 0;
  GElf_Sym entry;
  const char* name = dwfl_module_addrinfo(module_, address, &offset, &entry, nullptr, nullptr, nullptr);
  if (name == nullptr || offset >= entry.st_size) return "";
  const std::unique_ptr<char, void (*)(void*)> readable(
      std::string_view(name).starts_with("_Z") ? abi::__cxa_demangle(name, nullptr, nullptr, nullptr) : nullptr,
      std::free);
  return readable ? readable.get() : name;
}

std::vector<Die> DebugInfo::types_named(std::string_view stem) const {
  std::vector<Die> found;
  for (auto [type, end] = types_.equal_range(stem); type != end; ++type) found.push_back(type->second);
  return found;
}

std::vector<std::pair<Position, Die>> DebugInfo::inlined_calls() {
  std::vector<std::pair<Position, Die>> calls;
  calls.reserve(inlined_.size());
  for (const Die& call : inlined_) {
    calls.emplace_back(position(call, DW_AT_call_file, DW_AT_call_line, DW_AT_call_column), call);
  }
  return calls;
}

}  // namespace fencepost::checker
