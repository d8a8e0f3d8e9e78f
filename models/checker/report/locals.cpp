#include "models/checker/report/locals.hpp"

#include <array>
#include <cstdlib>

namespace fencepost::checker {
namespace {

// DWARF's register numbers.
#ifdef __aarch64__
constexpr unsigned kFramePointer = 29;
constexpr unsigned kStackPointer = 31;
#else
constexpr unsigned kFramePointer = 6;
constexpr unsigned kStackPointer = 7;
#endif

using Address = std::optional<std::uint64_t>;

/// The frame pointer points at its own saved value, whose distance from the canonical frame address is in the table.
Address canonical_frame_address(Dwarf_CFI* unwinding, std::uint64_t pc, std::uint64_t frame_pointer) {
  Dwarf_Frame* frame = nullptr;
  if (dwarf_cfi_addrframe(unwinding, pc, &frame) != 0) return std::nullopt;
  const std::unique_ptr<Dwarf_Frame, void (*)(void*)> owner(frame, std::free);
  std::array<Dwarf_Op, 3> space{};
  Dwarf_Op* steps = nullptr;
  std::size_t count = 0;
  if (dwarf_frame_register(frame, kFramePointer, space.data(), &steps, &count) != 0 || count != 2 ||
      steps[1].atom != DW_OP_plus_uconst) {
    return std::nullopt;
  }
  return frame_pointer - steps[1].number;
}

class LocalSearch {
 public:
  LocalSearch(const Die& function, std::uint64_t pc, const Place& place, Dwarf_CFI* unwinding)
      : pc_(pc), place_(place) {
    if (place.block_size != 0) stack_pointer_ = place.base - place.block_size;
    auto base = function.attribute(DW_AT_frame_base);
    Dwarf_Op* steps = nullptr;
    std::size_t count = 0;
    if (!base || dwarf_getlocation(&*base, &steps, &count) != 0 || count != 1) return;
    if (steps->atom == DW_OP_call_frame_cfa) frame_base_ = canonical_frame_address(unwinding, pc, place.base);
    if (steps->atom == DW_OP_reg0 + kFramePointer) frame_base_ = place.base;
    if (steps->atom == DW_OP_reg0 + kStackPointer) frame_base_ = stack_pointer_;
  }

  /// Variables of different scopes may share a slot. The outermost one that is in scope owns it.
  std::optional<Variable> within(const Die& scope, bool only_live) const {
    const std::vector<Die> children = scope.children();
    for (const Die& child : children) {
      if (child.tag() != DW_TAG_variable && child.tag() != DW_TAG_formal_parameter) continue;
      if (const Address start = slot(child); start && !child.name().empty()) return Variable{child, *start};
    }
    for (const Die& child : children) {
      if (child.tag() != DW_TAG_lexical_block && child.tag() != DW_TAG_inlined_subroutine) continue;
      if (only_live && !child.contains(pc_)) continue;
      if (auto found = within(child, only_live)) return found;
    }
    return std::nullopt;
  }

 private:
  /// Where the variable starts, if at some time it lies over the place.
  Address slot(const Die& variable) const {
    auto location = variable.attribute(DW_AT_location);
    if (!location) return std::nullopt;
    Dwarf_Addr base = 0;
    Dwarf_Addr from = 0;
    Dwarf_Addr to = 0;
    Dwarf_Op* steps = nullptr;
    std::size_t count = 0;
    for (ptrdiff_t next = 0; (next = dwarf_getlocations(&*location, next, &base, &from, &to, &steps, &count)) > 0;) {
      const Address start = count == 1 ? evaluate(*steps) : std::nullopt;
      if (start && (place_.address == *start || place_.address - *start < variable.type().size())) return start;
    }
    return std::nullopt;
  }

  Address evaluate(const Dwarf_Op& step) const {
    Address base;
    if (step.atom == DW_OP_fbreg) base = frame_base_;
    if (step.atom == DW_OP_breg0 + kFramePointer) base = place_.base;
    if (step.atom == DW_OP_breg0 + kStackPointer) base = stack_pointer_;
    return base ? Address(*base + step.number) : base;
  }

  std::uint64_t pc_;
  const Place& place_;
  Address frame_base_;
  Address stack_pointer_;
};

}  // namespace

std::optional<Variable> find_local(const Die& function, std::uint64_t pc, const Place& place, Dwarf_CFI* unwinding) {
  const LocalSearch search(function, pc, place, unwinding);
  const std::optional<Variable> live = search.within(function, true);
  return live ? live : search.within(function, false);
}

}  // namespace fencepost::checker
