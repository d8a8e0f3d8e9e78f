// The C library's functions on memory and strings: the real ones, after the accesses that they make.
#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <cstring>
#include <string>

#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/marks/decisions.hpp"
#include "models/checker/runtime/marks/memory_marks.hpp"
#include "models/checker/runtime/process/memory.hpp"

namespace fencepost::checker {
namespace {

void* copy_apart(void* to, const void* from, std::size_t size) {
  require_apart(address_of(to), address_of(from), size);
  return context::copy(to, from, size);
}

void* fill_memory(void* to, int byte, std::size_t size) {
  context::write(to, size);
  return std::memset(to, byte, size);
}

int compare_memory(const void* a, const void* b, std::size_t size) {
  context::read(a, size);
  context::read(b, size);
  const auto word = [](const void* bytes, std::size_t at) {
    return static_cast<Address>(read_memory(address_of(bytes) + at, 8));
  };
  for (std::size_t at = 0; at + 8 <= size; at += 8) context::note_comparison(word(a, at), word(b, at));
  for (std::size_t at = 0; at < size; ++at) {
    const auto* const one = static_cast<const std::uint8_t*>(a) + at;
    const auto* const other = static_cast<const std::uint8_t*>(b) + at;
    const Mark first = load_mark(address_of(one), 1);
    const Mark second = load_mark(address_of(other), 1);
    if (first != second || *one != *other) require_initialised_bits(std::max(first, second), UINT8_MAX, "memcmp");
    if (first == second && first != kUnmarked)
      context::unmodelled("memcmp of uninitialised bytes, which are equal only if one is a copy of the other");
    if (*one != *other) break;
  }
  return std::memcmp(a, b, size);
}

// libc++ searches any array of four-byte integers with wmemchr.
template <class Character>
const Character* find_character(const Character* text, Character wanted, std::size_t size) {
  const Character* found = std::char_traits<Character>::find(text, size, wanted);
  inspect(text, (found != nullptr ? static_cast<std::size_t>(found - text) + 1 : size) * sizeof(Character));
  return found;
}

const char* find_byte(const char* text, int byte, std::size_t size) {
  return find_character(text, static_cast<char>(byte), size);
}

// A function of strings reads no further than it must to know its result.

int compare_at_most(const char* a, const char* b, std::size_t most) {
  std::size_t same = 0;
  while (same < most && a[same] == b[same] && a[same] != '\0') ++same;
  inspect(a, std::min(same + 1, most));
  inspect(b, std::min(same + 1, most));
  return std::strncmp(a, b, most);
}

int compare_strings(const char* a, const char* b) { return compare_at_most(a, b, SIZE_MAX); }

template <std::size_t (*kFunction)(const char*, const char*)>
std::size_t measure_span(const char* text, const char* set) {
  read_string(set);
  const std::size_t length = kFunction(text, set);
  inspect(text, length + 1);
  return length;
}

const char* find_first(const char* text, int character) {
  const char* found = std::strchr(text, character);
  read_at_most(text, found != nullptr ? static_cast<std::size_t>(found - text) + 1 : SIZE_MAX);
  return found;
}

const char* find_last(const char* text, int character) {
  read_string(text);
  return std::strrchr(text, character);
}

const char* find_string(const char* text, const char* part) {
  const std::size_t length = read_string(part);
  const char* found = std::strstr(text, part);
  read_at_most(text, found != nullptr ? static_cast<std::size_t>(found - text) + length : SIZE_MAX);
  return found;
}

// Where a number ends may take several characters to tell, as in "1e+x" and "infinit".
void read_number(const char* text, const char* end) {
  const char* last = end + (end == text ? std::strspn(text, " \t\n\v\f\r+-.") : 0);
  if (*last != '\0' && std::strchr("eEpPxXiInN(", *last) != nullptr) {
    while (std::isalnum(static_cast<unsigned char>(*last)) != 0 ||
           (*last != '\0' && std::strchr("+-._(", *last) != nullptr))
      ++last;
  }
  inspect(text, static_cast<std::size_t>(last - text) + 1);
}

char* copy_string(char* to, const char* from) {
  return static_cast<char*>(copy_apart(to, from, read_string(from) + 1));
}

char* copy_at_most(char* to, const char* from, std::size_t size) {
  require_apart(address_of(to), address_of(from), read_at_most(from, size));
  context::write(to, size);
  return std::strncpy(to, from, size);
}

char* append_string(char* to, const char* from) {
  copy_string(to + read_string(to), from);
  return to;
}

char* duplicate_string(const char* text) {
  auto* const copy = static_cast<char*>(allocate_for_program(read_string(text) + 1));
  return copy != nullptr ? copy_string(copy, text) : nullptr;
}

template <auto kFunction, class... Rest>
auto parse_number(const char* text, char** end, Rest... rest) {
  char* stop = const_cast<char*>(text);
  const auto number = kFunction(text, &stop, rest...);
  read_number(text, stop);
  if (end != nullptr) {
    context::write(end, sizeof *end);
    *end = stop;
  }
  return number;
}

long parse_decimal(const char* text) { return parse_number<std::strtol>(text, nullptr, 10); }

// The forms that _FORTIFY_SOURCE calls, with the room at the destination as their last argument.
template <auto kFunction, class To, class From>
auto sized_and_checked(To* to, From from, std::size_t size, std::size_t room) {
  require_room(size, room);
  return kFunction(to, from, size);
}

char* copy_string_checked(char* to, const char* from, std::size_t room) {
  require_room(std::strlen(from) + 1, room);
  return copy_string(to, from);
}

char* append_string_checked(char* to, const char* from, std::size_t room) {
  require_room(std::strlen(to) + std::strlen(from) + 1, room);
  return append_string(to, from);
}

// The C library's qsort may allocate, and the comparison may switch threads, so sort in place.
void sort_array(std::byte* items, std::size_t count, std::size_t size, int (*compare)(const void*, const void*)) {
  context::note_side_effect();
  auto* const order = static_cast<std::byte**>(context::allocate(count * (sizeof(std::byte*) + size)));
  auto* const copy = static_cast<std::byte*>(context::copy(order + count, items, count * size));
  for (std::size_t i = 0; i < count; ++i) order[i] = copy + i * size;
  std::sort(order, order + count, [&](const std::byte* a, const std::byte* b) {
    const int sign = compare(a, b);
    return sign != 0 ? sign < 0 : a < b;
  });
  for (std::size_t i = 0; i < count; ++i) context::copy(items + i * size, order[i], size);
  context::deallocate(order);
}

const std::byte* search_array(const void* key, const std::byte* items, std::size_t count, std::size_t size,
                              int (*compare)(const void*, const void*)) {
  context::note_side_effect();
  return static_cast<const std::byte*>(std::bsearch(key, items, count, size, compare));
}

}  // namespace

void require_initialised_bytes(const void* bytes, std::size_t size, std::string_view use) {
  for (Address at = address_of(bytes), end = at + size; at < end; at += 8) {
    const std::size_t part = std::min<std::size_t>(end - at, 8);
    require_initialised_bits(load_mark(at, part), low_ones(static_cast<unsigned>(8 * part)), use);
  }
}

void inspect(const void* bytes, std::size_t size) {
  context::read(bytes, size);
  require_initialised_bytes(bytes, size, "a function of strings");
}

std::size_t read_string(const char* text) {
  const std::size_t length = std::strlen(text);
  inspect(text, length + 1);
  return length;
}

std::size_t read_at_most(const char* text, std::size_t most) {
  const std::size_t length = strnlen(text, most);
  inspect(text, std::min(length + 1, most));
  return length;
}

void require_apart(Address to, Address from, std::size_t size) {
  if (to != from && std::max(to, from) - std::min(to, from) < size)
    context::fail(FaultKind::kInvalidAccess, "the source and the destination of a copy overlap");
}

void require_room(std::size_t needed, std::size_t room) {
  if (needed > room) context::fail(FaultKind::kCrash, "_FORTIFY_SOURCE detects a buffer overflow");
}

void add_strings(Interceptors& table) {
  table.plain({"__memcpy_chk"}, sized_and_checked<copy_apart, void, const void*>);
  table.plain({"__memmove_chk"}, sized_and_checked<context::copy, void, const void*>);
  table.plain({"__memset_chk"}, sized_and_checked<fill_memory, void, int>);
  table.plain({"__strncpy_chk"}, sized_and_checked<copy_at_most, char, const char*>);
  table.plain({"__strcpy_chk"}, copy_string_checked);
  table.plain({"__strcat_chk"}, append_string_checked);
  table.plain({"memcpy"}, copy_apart);
  table.plain({"memmove"}, context::copy);
  table.plain({"memset"}, fill_memory);
  table.plain({"memcmp", "bcmp"}, compare_memory);
  table.plain({"memchr"}, find_byte);
  table.plain({"wmemchr"}, find_character<wchar_t>);
  table.plain({"strlen"}, read_string);
  table.plain({"strnlen"}, read_at_most);
  table.plain({"strcmp"}, compare_strings);
  table.plain({"strstr"}, find_string);
  table.plain({"strspn"}, measure_span<std::strspn>);
  table.plain({"strcspn"}, measure_span<std::strcspn>);
  table.plain({"strncmp"}, compare_at_most);
  table.plain({"strcpy"}, copy_string);
  table.plain({"strncpy"}, copy_at_most);
  table.plain({"strcat"}, append_string);
  table.event({"strdup"}, duplicate_string);
  table.plain({"strchr"}, find_first);
  table.plain({"strrchr"}, find_last);
  table.plain({"strtol", "strtoll"}, parse_number<std::strtol, int>);
  table.plain({"strtoul", "strtoull"}, parse_number<std::strtoul, int>);
  table.plain({"strtod"}, parse_number<std::strtod>);
  table.plain({"strtof"}, parse_number<std::strtof>);
  table.plain({"atoi", "atol", "atoll"}, parse_decimal);
  table.plain({"bsearch"}, search_array);
  table.plain({"qsort"}, sort_array);
}

}  // namespace fencepost::checker
