#include "models/checker/report/types.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cctype>

namespace fencepost::checker {
namespace {

struct Member {
  Die die;
  std::uint64_t offset;
};

/// The data members and base classes that take up room.
std::vector<Member> members_of(const Die& record) {
  std::vector<Member> members;
  for (const Die& child : record.children()) {
    if (child.tag() != DW_TAG_member && child.tag() != DW_TAG_inheritance) continue;
    if (child.attribute(DW_AT_declaration)) continue;
    const Die type = child.type().bare();
    if (type.is_record() && type.size() == 1 && members_of(type).empty()) continue;
    auto offset = child.number(DW_AT_data_member_location);
    if (!offset && child.tag() == DW_TAG_inheritance) continue;  // A virtual base.
    members.push_back({child, offset.value_or(child.number(DW_AT_data_bit_offset).value_or(0) / 8)});
  }
  return members;
}

bool is_reserved(std::string_view name) {
  return name.size() > 1 && name[0] == '_' &&
         (name[1] == '_' || std::isupper(static_cast<unsigned char>(name[1])) != 0);
}

std::string member_label(std::string_view name) {
  if (name == "_M_use_count" || name == "_M_weak_count") return fmt::format(".{}", name.substr(3));
  return name.empty() || is_reserved(name) ? "" : fmt::format(".{}", name);
}

/// The C library's locks, whose insides mean nothing to their users.
bool is_opaque(Die type) {
  for (; type && type.tag() != DW_TAG_pointer_type && type.tag() != DW_TAG_array_type; type = type.type()) {
    const std::string_view name = type.name();
    if (name.starts_with("pthread_") || name == "sem_t" || name == "mtx_t" || name == "cnd_t") return true;
  }
  return false;
}

Part loose_bytes(std::uint64_t offset) { return {offset == 0 ? "" : fmt::format("+{}", offset), {}}; }

Part find_element(const Die& array, std::uint64_t offset, std::uint64_t size, Depth depth) {
  const std::uint64_t element = array.type().size();
  if (element == 0) return loose_bytes(offset);
  std::vector<Die> dimensions = array.children();
  std::string indices;
  std::uint64_t index = offset / element;
  for (; dimensions.size() > 1; dimensions.pop_back()) {
    const Die& last = dimensions.back();
    const std::uint64_t count = last.number(DW_AT_count).value_or(last.number(DW_AT_upper_bound).value_or(0) + 1);
    if (count == 0) return loose_bytes(offset);
    indices.insert(0, fmt::format("[{}]", index % count));
    index /= count;
  }
  const Part inner = find_part(array.type(), offset % element, size, depth);
  return {fmt::format("[{}]{}{}", index, indices, inner.path), inner.type};
}

Part find_member(const Die& record, std::uint64_t offset, std::uint64_t size, Depth depth) {
  if (record.stem() == "__aligned_buffer" || record.stem() == "__aligned_membuf") {
    return find_part(record.template_argument(), offset, size, depth);
  }
  const std::vector<Member> members = members_of(record);
  const bool is_union = record.tag() == DW_TAG_union_type;
  if (offset == 0 && size == record.size() && members.size() > 1 && !is_union) return {"", record};
  std::optional<Part> nearest;
  for (const auto& [member, start] : members) {
    if (offset != start && offset - start >= member.type().size()) continue;
    Part part = find_part(member.type(), offset - start, size, depth);
    part.path.insert(0, member_label(member.name()));
    if (member.attribute(DW_AT_bit_size)) part.type = {};
    if (part.type) return part;
    if (!nearest) nearest = part;
  }
  return nearest.value_or(loose_bytes(offset));
}

Value low_bytes(Value value, std::uint64_t size) {
  return size == 0 || size >= sizeof value ? value : value & ((Value{1} << (8 * size)) - 1);
}

std::string format_signed(Value value, std::uint64_t size) {
  const Value negated = low_bytes(-value, size);
  return value != 0 && negated <= value ? fmt::format("-{}", negated) : fmt::format("{}", value);
}

/// A large number is more likely an address, or fields packed into a word, than a count.
std::string format_word(Value value, std::uint64_t size, const PointerNamer& target) {
  if (size == sizeof(std::uint64_t)) {
    if (const std::string name = target(static_cast<std::uint64_t>(value), {}); !name.empty()) return "&" + name;
  }
  return value >> 31U == 0 ? fmt::format("{}", value) : fmt::format("{:#x}", value);
}

std::string format_record(Value value, const Die& record, const PointerNamer& target) {
  std::vector<Member> members = members_of(record);
  if (record.tag() == DW_TAG_union_type && !members.empty()) members.resize(1);
  std::string text;
  for (const auto& [member, offset] : members) {
    const std::uint64_t bits = member.number(DW_AT_bit_size).value_or(0);
    if (bits != 0 || offset >= sizeof value) return fmt::format("{:#x}", value);
    const std::string label = member_label(member.name());
    const std::string inner = format_value(value >> (8 * offset), member.type().size(), member.type(), target);
    if (members.size() == 1 && label.empty()) return inner;
    text += fmt::format("{}{}{}", text.empty() ? "" : ", ", label.empty() ? "" : label.substr(1) + "=", inner);
  }
  return "{" + text + "}";
}

std::string format_enumerator(Value value, std::uint64_t size, const Die& type) {
  for (const Die& enumerator : type.children()) {
    const auto number = enumerator.number(DW_AT_const_value);
    if (number && low_bytes(*number, size) == value) return std::string(enumerator.name());
  }
  return fmt::format("{}", value);
}

}  // namespace

Part find_part(const Die& type, std::uint64_t offset, std::uint64_t size, Depth depth) {
  const Die bare = type.bare();
  const bool fits = offset == 0 && (size == 0 || size == bare.size());
  if (is_opaque(type)) return {"", fits ? bare : Die()};
  if (fits && depth == Depth::kOutermost) return {"", bare};
  if (bare.is_record()) return find_member(bare, offset, size, depth);
  if (bare.tag() == DW_TAG_array_type) return find_element(bare, offset, size, depth);
  return fits ? Part{"", bare} : loose_bytes(offset);
}

std::string type_name(const Die& type) {
  const Die bare = type.bare();
  if (bare.tag() == DW_TAG_pointer_type) return "pointer";
  const std::string_view name = bare.name().empty() ? type.stem() : bare.stem();
  if (name == "_Sp_counted_ptr_inplace") return type_name(bare.template_argument());
  if (name.starts_with("_Sp_counted")) return "shared_ptr";
  std::string word(name.substr(std::min(name.find_first_not_of('_'), name.size())));
  if (word.empty()) return "block";
  std::ranges::replace(word, ' ', '_');
  return word;
}

std::string format_value(Value value, std::uint64_t size, const Die& type, const PointerNamer& target) {
  value = low_bytes(value, size);
  const Die bare = type.bare();
  if (bare.is_record()) return format_record(value, bare, target);
  if (bare.tag() == DW_TAG_enumeration_type) return format_enumerator(value, size, bare);
  if (bare.tag() == DW_TAG_pointer_type) {
    const std::string name = target(static_cast<std::uint64_t>(value), bare.pointee());
    return value == 0 ? "null" : name.empty() ? fmt::format("{:#x}", value) : "&" + name;
  }
  const std::uint64_t encoding = bare.number(DW_AT_encoding).value_or(0);
  if (encoding == DW_ATE_boolean && value <= 1) return value != 0 ? "true" : "false";
  if (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char) return format_signed(value, size);
  if (encoding == DW_ATE_float && size == sizeof(float)) {
    return fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(value)));
  }
  if (encoding == DW_ATE_float && size == sizeof(double)) {
    return fmt::format("{}", std::bit_cast<double>(static_cast<std::uint64_t>(value)));
  }
  return format_word(value, size, target);
}

}  // namespace fencepost::checker
