// The C library's functions on memory and strings: the real ones, after the accesses that they make.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>

#include "models/checker/runtime/library/interceptors.hpp"

namespace fencepost::checker {
namespace {

void* copy_memory(void* to, const void* from, std::size_t size) {
  context::read(from, size);
  context::write(to, size);
  return std::memmove(to, from, size);
}

void* fill_memory(void* to, int byte, std::size_t size) {
  context::write(to, size);
  return std::memset(to, byte, size);
}

int compare_memory(const void* a, const void* b, std::size_t size) {
  context::read(a, size);
  context::read(b, size);
  return std::memcmp(a, b, size);
}

// libc++ searches any array of four-byte integers with wmemchr.
template <class Character>
const Character* find_character(const Character* text, Character wanted, std::size_t size) {
  const Character* found = std::char_traits<Character>::find(text, size, wanted);
  context::read(text, (found != nullptr ? static_cast<std::size_t>(found - text) + 1 : size) * sizeof(Character));
  return found;
}

const char* find_byte(const char* text, int byte, std::size_t size) {
  return find_character(text, static_cast<char>(byte), size);
}

int compare_at_most(const char* a, const char* b, std::size_t most) {
  read_at_most(a, most);
  read_at_most(b, most);
  return std::strncmp(a, b, most);
}

char* copy_string(char* to, const char* from) {
  return static_cast<char*>(copy_memory(to, from, std::strlen(from) + 1));
}

char* copy_at_most(char* to, const char* from, std::size_t size) {
  read_at_most(from, size);
  context::write(to, size);
  return std::strncpy(to, from, size);
}

char* append_string(char* to, const char* from) {
  copy_string(to + read_string(to), from);
  return to;
}

char* duplicate_string(const char* text) {
  return copy_string(static_cast<char*>(context::allocate(std::strlen(text) + 1)), text);
}

template <class Result, Result (*kFunction)(const char*, const char*)>
Result on_two_strings(const char* a, const char* b) {
  read_string(a);
  read_string(b);
  return kFunction(a, b);
}

template <const char* (*kFunction)(const char*, int)>
const char* find_in_string(const char* text, int character) {
  read_string(text);
  return kFunction(text, character);
}

template <auto kFunction, class... Rest>
auto parse_number(const char* text, char** end, Rest... rest) {
  read_string(text);
  if (end != nullptr) context::write(end, sizeof *end);
  return kFunction(text, end, rest...);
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
  context::write(items, count * size);
  auto* const order = static_cast<std::byte**>(context::allocate(count * (sizeof(std::byte*) + size)));
  auto* const copy = static_cast<std::byte*>(std::memcpy(order + count, items, count * size));
  for (std::size_t i = 0; i < count; ++i) order[i] = copy + i * size;
  std::sort(order, order + count, [&](const std::byte* a, const std::byte* b) {
    const int sign = compare(a, b);
    return sign != 0 ? sign < 0 : a < b;
  });
  for (std::size_t i = 0; i < count; ++i) std::memcpy(items + i * size, order[i], size);
}

}  // namespace

std::size_t read_string(const char* text) {
  const std::size_t length = std::strlen(text);
  context::read(text, length + 1);
  return length;
}

std::size_t read_at_most(const char* text, std::size_t most) {
  const std::size_t length = strnlen(text, most);
  context::read(text, std::min(length + 1, most));
  return length;
}

void require_room(std::size_t needed, std::size_t room) {
  if (needed > room) context::fail(FaultKind::kCrash, "_FORTIFY_SOURCE detects a buffer overflow");
}

void add_strings(Interceptors& table) {
  table.plain({"__memcpy_chk", "__memmove_chk"}, sized_and_checked<copy_memory, void, const void*>);
  table.plain({"__memset_chk"}, sized_and_checked<fill_memory, void, int>);
  table.plain({"__strncpy_chk"}, sized_and_checked<copy_at_most, char, const char*>);
  table.plain({"__strcpy_chk"}, copy_string_checked);
  table.plain({"__strcat_chk"}, append_string_checked);
  table.plain({"memcpy", "memmove"}, copy_memory);
  table.plain({"memset"}, fill_memory);
  table.plain({"memcmp", "bcmp"}, compare_memory);
  table.plain({"memchr"}, find_byte);
  table.plain({"wmemchr"}, find_character<wchar_t>);
  table.plain({"strlen"}, read_string);
  table.plain({"strnlen"}, read_at_most);
  table.plain({"strcmp"}, on_two_strings<int, std::strcmp>);
  table.plain({"strstr"}, on_two_strings<const char*, std::strstr>);
  table.plain({"strspn"}, on_two_strings<std::size_t, std::strspn>);
  table.plain({"strcspn"}, on_two_strings<std::size_t, std::strcspn>);
  table.plain({"strncmp"}, compare_at_most);
  table.plain({"strcpy"}, copy_string);
  table.plain({"strncpy"}, copy_at_most);
  table.plain({"strcat"}, append_string);
  table.plain({"strdup"}, duplicate_string);
  table.plain({"strchr"}, find_in_string<std::strchr>);
  table.plain({"strrchr"}, find_in_string<std::strrchr>);
  table.plain({"strtol", "strtoll"}, parse_number<std::strtol, int>);
  table.plain({"strtoul", "strtoull"}, parse_number<std::strtoul, int>);
  table.plain({"strtod"}, parse_number<std::strtod>);
  table.plain({"strtof"}, parse_number<std::strtof>);
  table.plain({"atoi", "atol", "atoll"}, parse_decimal);
  table.plain({"qsort"}, sort_array);
}

}  // namespace fencepost::checker
