// One entry of a program's DWARF debug information, as a value.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace fencepost::checker {

/// Valid while its DebugInfo lives. An empty one answers every question with nothing.
class Die {
 public:
  Die() = default;
  explicit Die(const Dwarf_Die& die) : die_(die) {}

  explicit operator bool() const { return die_.addr != nullptr; }
  Dwarf_Die* raw() const { return &die_; }

  int tag() const { return *this ? dwarf_tag(&die_) : 0; }
  bool contains(std::uint64_t pc) const { return *this && dwarf_haspc(&die_, pc) == 1; }

  /// Also looks at the declaration, and at the function that this is an inlined copy of.
  std::optional<Dwarf_Attribute> attribute(unsigned name) const {
    Dwarf_Attribute found;
    if (!*this || dwarf_attr_integrate(&die_, name, &found) == nullptr) return std::nullopt;
    return found;
  }

  std::optional<std::uint64_t> number(unsigned name) const {
    auto found = attribute(name);
    Dwarf_Word value = 0;
    if (!found || dwarf_formudata(&*found, &value) != 0) return std::nullopt;
    return value;
  }

  Die reference(unsigned name) const {
    auto found = attribute(name);
    Dwarf_Die target;
    return found && dwarf_formref_die(&*found, &target) != nullptr ? Die(target) : Die();
  }

  std::string_view name() const {
    const char* name = *this ? dwarf_diename(&die_) : nullptr;
    return name != nullptr ? name : "";
  }

  /// The name without template arguments.
  std::string_view stem() const { return name().substr(0, name().find('<')); }

  Die type() const { return reference(DW_AT_type); }

  /// This type without typedefs and qualifiers.
  Die bare() const {
    Dwarf_Die peeled;
    return *this && dwarf_peel_type(&die_, &peeled) == 0 ? Die(peeled) : Die();
  }

  /// Of a type, in bytes; 0 if it is not known.
  std::uint64_t size() const {
    Dwarf_Word size = 0;
    return *this && dwarf_aggregate_size(&die_, &size) == 0 ? size : 0;
  }

  bool is_record() const {
    return tag() == DW_TAG_structure_type || tag() == DW_TAG_class_type || tag() == DW_TAG_union_type;
  }

  /// What a pointer or reference type refers to.
  Die pointee() const {
    const Die type = bare();
    return type.tag() == DW_TAG_pointer_type || type.tag() == DW_TAG_reference_type ? type.type() : Die();
  }

  std::vector<Die> children() const {
    std::vector<Die> all;
    Dwarf_Die child;
    for (int end = *this ? dwarf_child(&die_, &child) : 1; end == 0; end = dwarf_siblingof(&child, &child)) {
      all.emplace_back(child);
    }
    return all;
  }

  /// The first type among the template arguments.
  Die template_argument() const {
    for (const Die& child : children()) {
      if (child.tag() == DW_TAG_template_type_parameter) return child.type();
    }
    const Die declaration = reference(DW_AT_abstract_origin);
    return declaration ? declaration.template_argument() : Die();
  }

 private:
  mutable Dwarf_Die die_{};  // libdw caches in it.
};

}  // namespace fencepost::checker
