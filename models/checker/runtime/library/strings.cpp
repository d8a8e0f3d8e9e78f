// The C library's functions on memory and strings: the real ones, after the accesses that they make.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "models/checker/runtime/library/interceptors.hpp"

namespace fencepost::checker {
namespace {

void* copy_memory(void* to, const void* from, std::size_t size) {
  reads(from, size);
  writes(to, size);
  return std::memmove(to, from, size);
}

void* fill_memory(void* to, int byte, std::size_t size) {
  writes(to, size);
  return std::memset(to, byte, size);
}

int compare_memory(const void* a, const void* b, std::size_t size) {
  reads(a, size);
  reads(b, size);
  return std::memcmp(a, b, size);
}

const void* find_byte(const char* text, int byte, std::size_t size) {
  const auto* found = static_cast<const char*>(std::memchr(text, byte, size));
  reads(text, found != nullptr ? static_cast<std::size_t>(found - text) + 1 : size);
  return found;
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
  writes(to, size);
  return std::strncpy(to, from, size);
}

char* append_string(char* to, const char* from) {
  copy_string(to + read_string(to), from);
  return to;
}

char* duplicate_string(const char* text) {
  return copy_string(static_cast<char*>(allocate(std::strlen(text) + 1)), text);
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
  if (end != nullptr) writes(end, sizeof *end);
  return kFunction(text, end, rest...);
}

long parse_decimal(const char* text) { return parse_number<std::strtol>(text, nullptr, 10); }

// The C library's qsort may allocate, and the comparison may switch threads, so sort in place.
void sort_array(std::byte* items, std::size_t count, std::size_t size, int (*compare)(const void*, const void*)) {
  program.leave_stretch();
  writes(items, count * size);
  auto* const order = static_cast<std::byte**>(allocate(count * (sizeof(std::byte*) + size)));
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
  reads(text, length + 1);
  return length;
}

std::size_t read_at_most(const char* text, std::size_t most) {
  const std::size_t length = strnlen(text, most);
  reads(text, std::min(length + 1, most));
  return length;
}

void add_strings(Interceptors& table) {
  for (const char* name : {"memcpy", "memmove", "__tsan_memcpy", "__tsan_memmove"}) table.plain<copy_memory>(name);
  for (const char* name : {"memset", "__tsan_memset"}) table.plain<fill_memory>(name);
  for (const char* name : {"memcmp", "bcmp"}) table.plain<compare_memory>(name);
  table.plain<find_byte>("memchr");
  table.plain<read_string>("strlen");
  table.plain<read_at_most>("strnlen");
  table.plain<on_two_strings<int, std::strcmp>>("strcmp");
  table.plain<on_two_strings<const char*, std::strstr>>("strstr");
  table.plain<on_two_strings<std::size_t, std::strspn>>("strspn");
  table.plain<on_two_strings<std::size_t, std::strcspn>>("strcspn");
  table.plain<compare_at_most>("strncmp");
  table.plain<copy_string>("strcpy");
  table.plain<copy_at_most>("strncpy");
  table.plain<append_string>("strcat");
  table.plain<duplicate_string>("strdup");
  table.plain<find_in_string<std::strchr>>("strchr");
  table.plain<find_in_string<std::strrchr>>("strrchr");
  for (const char* name : {"strtol", "strtoll"}) table.plain<parse_number<std::strtol, int>>(name);
  for (const char* name : {"strtoul", "strtoull"}) table.plain<parse_number<std::strtoul, int>>(name);
  table.plain<parse_number<std::strtod>>("strtod");
  table.plain<parse_number<std::strtof>>("strtof");
  for (const char* name : {"atoi", "atol", "atoll"}) table.plain<parse_decimal>(name);
  table.plain<sort_array>("qsort");
}

FENCEPOST_EXPORT void* __tsan_memcpy(void* to, const void* from, std::size_t size) {
  return std::memcpy(to, from, size);
}
FENCEPOST_EXPORT void* __tsan_memmove(void* to, const void* from, std::size_t size) {
  return std::memmove(to, from, size);
}
FENCEPOST_EXPORT void* __tsan_memset(void* to, int byte, std::size_t size) { return std::memset(to, byte, size); }

}  // namespace fencepost::checker
