// A call that announces an access covers that many bytes of the accesses that follow it in a straight line. Any other
// access gets a call of its own. To announce a plain access twice does no harm, so doubt is settled that way.
#include "models/checker/toolchain/unannounced.hpp"

#include <fmt/core.h>

#include <array>
#include <span>
#include <utility>

#include "models/checker/toolchain/operands.hpp"

namespace fencepost::checker {
namespace {

// The part of a function's frame that other threads could reach: all that lies above an address that it takes.
class ReachableSlots {
 public:
  explicit ReachableSlots(std::span<const std::string_view> function) {
    for (const std::string_view line : function) {
      const std::optional<FrameSlot> slot = address_taken(Instruction(line));
      if (!slot) continue;
      std::optional<std::int64_t>& lowest = lowest_[slot->from_stack_pointer ? 1 : 0];
      lowest = std::min(lowest.value_or(slot->offset), slot->offset);
    }
  }

  [[nodiscard]] bool contains(const FrameSlot& slot) const {
    const std::optional<std::int64_t>& lowest = lowest_[slot.from_stack_pointer ? 1 : 0];
    return (lowest && slot.offset >= *lowest) || lowest_[slot.from_stack_pointer ? 0 : 1].has_value();
  }

 private:
  std::array<std::optional<std::int64_t>, 2> lowest_;
};

// What the calls so far have announced, and no access has used yet.
class Announced {
 public:
  explicit Announced(bool repeats_loads) : repeats_loads_(repeats_loads) {}

  void forget() { bytes_ = {}; }

  void follow(const Instruction& instruction) {
    range_size_ = second_argument(instruction).value_or(range_size_);
    if (is_jump(instruction)) forget();
    if (instruction.is_any_of({"lock", "lda"})) awaits_leftover_ = false;
    if (!instruction.calls("")) return;
    const std::string_view name = instruction.last;
    const bool is_hook = has(name, "__tsan_");
    is_volatile_ = is_hook && has(name, "volatile");
    awaits_leftover_ = repeats_loads_ && has(name, "__tsan_atomic") && has(name, "_load");
    const bool writes = has(name, "_write") || has(name, "_vptr_update");
    const bool is_plain = is_hook && (writes || has(name, "_read"));
    if (std::exchange(used_, false) || !is_plain) forget();
    if (!is_plain) return;
    const std::size_t digits = name.find_first_of("1248", name.find("__tsan_"));
    const std::int64_t size = leading_number(name.substr(std::min(digits, name.size()))).value_or(sizeof(void*));
    bytes_[writes ? 1 : 0] += has(name, "_range") ? range_size_ : size;
  }

  bool covers(const MemoryOperand& operand) {
    // These stand for atomic accesses, and would race if they were announced as plain ones.
    if (is_volatile_ || (awaits_leftover_ && !operand.writes && operand.slot)) return true;
    if (!operand.writes && std::exchange(awaits_leftover_, false)) return true;
    used_ = true;
    std::int64_t& left = bytes_[operand.writes ? 1 : 0];
    return std::exchange(left, left - operand.size) > 0;
  }

 private:
  std::array<std::int64_t, 2> bytes_{};  // To be read and to be written.
  std::int64_t range_size_ = 0;
  bool used_ = false;
  bool is_volatile_ = false;
  bool awaits_leftover_ = false;
  bool repeats_loads_;
};

// Other labels mark places for the debugger.
bool is_jump_target(std::string_view line) {
  return line.starts_with(".L") && (leading_number(line.substr(2)) || (line.starts_with(".LBB") && has(line, "_")));
}

bool is_spill(std::string_view line) { return line.ends_with(" Spill") || line.ends_with(" Reload"); }

}  // namespace

std::string announce_remaining_accesses(std::string_view assembly) {
  const std::string_view keeping = has(assembly, "%ymm") || has(assembly, "%zmm") ? "wide_registers" : "registers";
  const std::vector<std::string_view> lines = split_lines(assembly);
  std::string result;
  result.reserve(assembly.size());
  Announced announced(repeats_atomic_loads(assembly));
  bool written_by_hand = false;
  for (auto begin = lines.begin(); begin != lines.end();) {
    // GCC moves a function's unlikely paths to a part of their own, which comes before the function's size.
    const auto end = std::find_if(begin + 1, lines.end(), [](auto line) { return line.starts_with("\t.size\t"); });
    const std::span function(std::exchange(begin, end), end);
    const ReachableSlots reachable(function);
    for (const std::string_view line : function) {
      written_by_hand = is_written_by_hand(without_blanks(line), written_by_hand);
      const Instruction instruction(written_by_hand ? "" : line);
      if (is_jump_target(line)) announced.forget();
      for (const MemoryOperand& operand : memory_operands(instruction)) {
        if (is_spill(line) || (operand.slot && !reachable.contains(*operand.slot)) || announced.covers(operand))
          continue;
        result += call_keeping_registers(
            fmt::format("__fencepost_{}_keeping_{}", operand.writes ? "write" : "read", keeping), operand.arguments);
      }
      announced.follow(instruction);
      result.append(line).push_back('\n');
    }
  }
  return result;
}

}  // namespace fencepost::checker
