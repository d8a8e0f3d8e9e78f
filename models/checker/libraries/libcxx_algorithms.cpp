// libc++'s sort of arithmetic types, its conversions from strings, and std::align.
#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

namespace {

template <class Parse>
auto convert(const char* name, const std::string& text, std::size_t* used, Parse parse) {
  char* end = nullptr;
  const int earlier = std::exchange(errno, 0);
  const auto number = parse(text.c_str(), &end);
  if (std::exchange(errno, earlier) == ERANGE) throw std::out_of_range(name + std::string(": out of range"));
  if (end == text.c_str()) throw std::invalid_argument(name + std::string(": no conversion"));
  if (used != nullptr) *used = static_cast<std::size_t>(end - text.c_str());
  return number;
}

template <auto kParse>
auto convert_integer(const char* name, const std::string& text, std::size_t* used, int base) {
  return convert(name, text, used, [base](const char* start, char** end) { return kParse(start, end, base); });
}

}  // namespace

int std::stoi(const string& text, size_t* used, int base) {
  const long number = convert_integer<strtol>("stoi", text, used, base);
  if (number < INT_MIN || number > INT_MAX) throw out_of_range("stoi: out of range");
  return static_cast<int>(number);
}
long std::stol(const string& text, size_t* used, int base) { return convert_integer<strtol>("stol", text, used, base); }
long long std::stoll(const string& text, size_t* used, int base) {
  return convert_integer<strtoll>("stoll", text, used, base);
}
unsigned long std::stoul(const string& text, size_t* used, int base) {
  return convert_integer<strtoul>("stoul", text, used, base);
}
unsigned long long std::stoull(const string& text, size_t* used, int base) {
  return convert_integer<strtoull>("stoull", text, used, base);
}
float std::stof(const string& text, size_t* used) { return convert("stof", text, used, strtof); }
double std::stod(const string& text, size_t* used) { return convert("stod", text, used, strtod); }

void* std::align(size_t alignment, size_t size, void*& place, size_t& room) {
  const size_t skipped = -reinterpret_cast<uintptr_t>(place) & (alignment - 1);
  if (skipped > room || size > room - skipped) return nullptr;
  room -= skipped;
  return place = static_cast<char*>(place) + skipped;
}

template <class Less, class Iterator>
void std::__sort(Iterator first, Iterator last, Less /*less*/) {
  std::make_heap(first, last);
  std::sort_heap(first, last);
}

#define FENCEPOST_SORT(T) template void std::__sort(std::add_pointer_t<T>, std::add_pointer_t<T>, std::__less<T>&);
FENCEPOST_SORT(char)
FENCEPOST_SORT(wchar_t)
FENCEPOST_SORT(signed char)
FENCEPOST_SORT(unsigned char)
FENCEPOST_SORT(short)
FENCEPOST_SORT(unsigned short)
FENCEPOST_SORT(int)
FENCEPOST_SORT(unsigned)
FENCEPOST_SORT(long)
FENCEPOST_SORT(unsigned long)
FENCEPOST_SORT(long long)
FENCEPOST_SORT(unsigned long long)
FENCEPOST_SORT(float)
FENCEPOST_SORT(double)
FENCEPOST_SORT(long double)
