#include "models/checker/report/heap_types.hpp"

#include <algorithm>

#include "models/checker/support/strings.hpp"

namespace fencepost::checker {
namespace {

/// The one type of that size among the candidates. Each compilation unit has its own copy of a type.
Die only_type(const std::vector<Die>& candidates, std::uint64_t block_size, bool array) {
  Die found;
  for (const Die& type : candidates) {
    const std::uint64_t size = type.size();
    if (size == 0 || (array ? block_size % size != 0 : block_size != size)) continue;
    if (found && found.bare().name() != type.bare().name()) return {};
    found = type;
  }
  return found;
}

bool in_type_name(char letter) { return is_name_letter(letter) || letter == ':'; }

/// Reads "new T" or "new ns::T<...>[n]" on the line. A line with several may name only one type that fits.
Die type_after_new(const DebugInfo& debug, const std::string& line, std::uint64_t block_size) {
  Die found;
  for (std::size_t at = line.find("new "); at != std::string::npos; at = line.find("new ", at + 1)) {
    if (at > 0 && in_type_name(line[at - 1]) && line[at - 1] != ':') continue;
    std::string_view rest = std::string_view(line).substr(at + 4);
    if (rest.starts_with('(')) rest.remove_prefix(std::min(rest.find(") "), rest.size() - 1) + 1);  // Placement.
    if (rest.starts_with(' ')) rest.remove_prefix(1);
    std::string_view name(rest.begin(), std::ranges::find_if_not(rest, in_type_name));
    name.remove_prefix(name.rfind(':') + 1);
    const std::size_t after = rest.find_first_of("[({;,)");
    const bool array = after != std::string_view::npos && rest[after] == '[';
    const Die type = name.empty() ? Die() : only_type(debug.types_named(name), block_size, array);
    if (type && found && type.name() != found.name()) return {};
    if (type) found = type;
  }
  return found;
}

void add_pointees(const Die& scope, std::vector<Die>& types) {
  for (const Die& child : scope.children()) {
    if (child.tag() == DW_TAG_lexical_block) add_pointees(child, types);
    if (child.tag() != DW_TAG_variable && child.tag() != DW_TAG_formal_parameter) continue;
    const Die type = child.type().pointee();
    if (type.bare().is_record() && !type.bare().name().empty() && !type.bare().name().starts_with('<')) {
      types.push_back(type);  // Not a lambda's closure.
    }
  }
}

}  // namespace

Die type_from_allocation(DebugInfo& debug, const Place& place) {
  const Frames frames = debug.frames(place.origin);
  for (const Frame& frame : frames) {
    const std::string_view function = frame.function.stem();
    if (function == "make_unique") return only_type({frame.function.template_argument()}, place.block_size, true);
    if (function == "allocate" && frame.owner == Owner::kLibrary) {
      return only_type({frame.function.type().pointee()}, place.block_size, true);
    }
    if (frame.owner == Owner::kUser) break;
  }
  if (frames.empty()) return {};
  const Die named = type_after_new(debug, source_text(frames[0].position), place.block_size);
  return named || frames[0].owner != Owner::kUser ? named : type_from_pointers(frames, place.block_size);
}

Die type_from_pointers(const Frames& frames, std::uint64_t block_size) {
  const std::size_t user = first_user_frame(frames);
  std::vector<Die> types;
  if (user < frames.size()) add_pointees(frames[user].function, types);
  return only_type(types, block_size, false);
}

}  // namespace fencepost::checker
