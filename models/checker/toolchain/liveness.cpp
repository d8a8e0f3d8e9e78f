#include "models/checker/toolchain/liveness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "models/checker/abi/dead_state.hpp"
#include "models/checker/toolchain/instruction.hpp"

namespace fencepost::checker {
namespace {

struct SavedRegister {
  std::string_view whole;
  std::string_view low_half;  // Writing it clears the rest.
  std::array<std::string_view, 3> fragments;

  [[nodiscard]] bool is_named_in(std::string_view text) const {
    return std::ranges::any_of(fragments,
                               [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
  }
};

constexpr std::array<SavedRegister, 6> kSaved = {{{"%rbx", "%ebx", {"%rbx", "%ebx", "%b"}},
                                                  {"%r12", "%r12d", {"%r12", "%r12", "%r12"}},
                                                  {"%r13", "%r13d", {"%r13", "%r13", "%r13"}},
                                                  {"%r14", "%r14d", {"%r14", "%r14", "%r14"}},
                                                  {"%r15", "%r15d", {"%r15", "%r15", "%r15"}},
                                                  {"%rbp", "%ebp", {"%rbp", "%ebp", "%bp"}}}};

bool leaves_sight(const Instruction& instruction) {
  return instruction.is_any_of({"call", "ret", "asm", "ud2", "rep", "notrack"});
}

bool overwrites(const Instruction& instruction, const SavedRegister& saved) {
  if (instruction.last != saved.whole && instruction.last != saved.low_half) return false;
  if (instruction.is_any_of({"xor"})) return instruction.sources == instruction.last;
  return instruction.is_any_of({"mov", "lea", "popq"}) && !saved.is_named_in(instruction.sources);
}

// An operand of the form offset(%saved).
std::optional<DeadState> simple_memory(std::string_view operand) {
  const std::size_t open = operand.find('(');
  if (open == std::string_view::npos) return std::nullopt;
  const auto* base =
      std::ranges::find(kSaved, operand.substr(open + 1, operand.size() - open - 2), &SavedRegister::whole);
  std::int16_t offset = 0;
  const std::string_view digits = operand.substr(0, open);
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), offset);
  if (base == kSaved.end() || (open != 0 && (error != std::errc() || end != digits.end()))) return std::nullopt;
  return DeadState{offset, static_cast<std::uint8_t>((base - kSaved.begin()) & 0xf), 0};
}

class Listing {
 public:
  explicit Listing(std::string_view assembly)
      : lines(split_lines(assembly)), repeats_loads_(repeats_atomic_loads(assembly)) {
    for (std::size_t at = 0; at < lines.size(); ++at) {
      if (lines[at].starts_with(".L")) labels_[lines[at].substr(0, lines[at].find(':'))] = at;
    }
  }

  // Whether every path from a line overwrites the register before it names it in any other way.
  [[nodiscard]] bool is_dead(const SavedRegister& saved, std::size_t from) const {
    constexpr std::size_t kFurthest = 2000;
    std::unordered_set<std::size_t> seen;
    for (std::vector<std::size_t> open = {from}; !open.empty();) {
      const std::size_t at = open.back();
      open.pop_back();
      if (!seen.insert(at).second) continue;
      if (at >= lines.size() || seen.size() > kFurthest) return false;
      const Instruction instruction(lines[at]);
      if (overwrites(instruction, saved) || instruction.calls("__assert_fail")) continue;
      const bool is_hook =
          instruction.calls("__tsan_") || instruction.calls("__fencepost_") || instruction.calls("sched_yield");
      if (saved.is_named_in(instruction.sources) || saved.is_named_in(instruction.last)) return false;
      if (leaves_sight(instruction) && !is_hook) return false;
      if (instruction.mnemonic.starts_with('j')) {
        const auto target = labels_.find(instruction.last);
        if (target == labels_.end()) return false;
        open.push_back(target->second);
      }
      if (!instruction.mnemonic.starts_with("jmp")) open.push_back(at + 1);
    }
    return true;
  }

  // The stores that follow a line in a straight line, before anything is read from memory.
  void add_dead_memory(std::size_t from, std::vector<DeadState>& dead) const {
    unsigned changed_bases = 0;
    bool may_repeat_load = repeats_loads_;
    for (std::size_t at = from; at < lines.size(); ++at) {
      const Instruction instruction(lines[at]);
      may_repeat_load &= !instruction.calls("");
      if (instruction.mnemonic.empty() || instruction.calls("__tsan_write")) continue;
      if (leaves_sight(instruction) || instruction.mnemonic.starts_with('j') ||
          instruction.mnemonic.starts_with("xchg"))
        return;
      const auto is_memory = [](std::string_view operand) {
        return operand.find_first_of("(:") != std::string_view::npos ||
               (!operand.empty() && operand[0] != '%' && operand[0] != '$');
      };
      const bool reads_memory = is_memory(instruction.sources) && !instruction.mnemonic.starts_with("lea");
      const bool off_frame =
          instruction.sources.find("p)") == std::string_view::npos || instruction.sources.ends_with("(%rip)");
      if (reads_memory &&
          !(std::exchange(may_repeat_load, false) && off_frame && instruction.mnemonic.starts_with("mov")))
        return;
      if (!is_memory(instruction.last)) {
        for (std::size_t i = 0; i < kSaved.size(); ++i)
          changed_bases |= static_cast<unsigned>(kSaved[i].is_named_in(instruction.last)) << i;
        continue;
      }
      constexpr auto kStores = std::to_array<std::string_view>({"movb", "movw", "movl", "movq"});
      const auto* store = std::ranges::find(kStores, instruction.mnemonic);
      std::optional<DeadState> target = simple_memory(instruction.last);
      if (store == kStores.end()) return;
      if (!target || (changed_bases >> target->base & 1U) != 0) continue;
      target->size = (1U << static_cast<unsigned>(store - kStores.begin())) & 0xfU;
      dead.push_back(*target);
    }
  }

  std::vector<std::string_view> lines;

 private:
  bool repeats_loads_;
  std::unordered_map<std::string_view, std::size_t> labels_;
};

}  // namespace

std::string mark_dead_state(std::string_view assembly) {
  const Listing listing(assembly);
  std::string result;
  result.reserve(assembly.size());
  for (std::size_t at = 0; at < listing.lines.size(); ++at) {
    const std::string_view line = listing.lines[at];
    result.append(line).push_back('\n');
    if (!line.starts_with("\tcall") || !Instruction(line).calls("__tsan_atomic")) continue;
    std::vector<DeadState> dead;
    for (std::uint8_t i = 0; i < DeadState::kFramePointer; ++i) {
      if (listing.is_dead(kSaved[i], at + 1)) dead.push_back({0, static_cast<std::uint8_t>(i & 0xfU), 0});
    }
    // Any other operation may itself read or publish the memory.
    if (line.find("_load") != std::string_view::npos) listing.add_dead_memory(at + 1, dead);
    for (const DeadState& state : dead) {
      result += fmt::format("\t.byte {}\n\t.long {}\n", fmt::join(DeadState::kNoOp, ", "),
                            std::bit_cast<std::uint32_t>(state));
    }
  }
  return result;
}

}  // namespace fencepost::checker
