// Standard output, which is part of an execution's outcome, and standard error, which is kept only to explain an abort.
// Each call is one step in the order of output. It orders nothing else, so printing hides no race.
#include <printf.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>
#include <string>
#include <utility>

#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/marks/calls.hpp"
#include "models/checker/runtime/marks/memory_marks.hpp"

namespace fencepost::checker {
namespace {

constexpr std::size_t kMostOutput = 16 * layout::kMegabyte;
constexpr std::size_t kUnbounded = std::size_t{1} << 30U;

// Returns where the stream's next text goes. Other threads may run first.
std::string& take_stream(const std::FILE* stream) {
  context::note_side_effect();
  if (stream != stdout && stream != stderr) context::unmodelled("output to a file");
  if (stream == stdout) context::take_turn(&context::process_state().output, Order::kRelaxed);
  std::string& text = stream == stdout ? context::process_state().output : context::process_state().errors;
  if (text.size() > kMostOutput) context::exceeds_limit("one execution prints more than 16 MB");
  return text;
}

// Steps over a format's next %s, and returns what stands between those two characters.
std::string_view next_string_conversion(std::string_view& format) {
  while (format.find('%') != std::string_view::npos) {
    format.remove_prefix(format.find('%') + 1);
    const std::string_view details = format.substr(0, format.find_first_not_of("0123456789$#-+ '.*IhlLqjzt"));
    format.remove_prefix(details.size());
    const bool is_string = format.starts_with('s');
    format.remove_prefix(format.empty() ? 0 : 1);
    if (is_string) return details;
  }
  return {};
}

// It may depend on the time, as if it had been formatted from that. It is taken to end where it does in this run.
std::size_t read_text_to_print(const char* text, std::size_t most) {
  const std::size_t length = strnlen(text, most);
  context::touch(text, std::min(length + 1, most));
  require_initialised_bytes(text, std::min(length + 1, most), "what is printed");
  return length;
}

// Reports the strings that a format reads. Returns whether one of them depends on the time.
bool read_format(const char* format, std::va_list arguments, Range output = {}) {
  bool varies = false;
  std::string_view unread(format, read_string(format));
  if (unread.find_first_of("sSn") == std::string_view::npos) return false;
  std::array<int, 64> types{};
  const std::size_t count = parse_printf_format(format, types.size(), types.data());
  if (count > types.size()) context::exceeds_limit("a format has more than 64 arguments");
  std::va_list rest;
  va_copy(rest, arguments);
  Address previous = 0;
  for (const int type : std::span(types).first(count)) {
    if (type == (PA_DOUBLE | PA_FLAG_LONG_DOUBLE)) {
      [[maybe_unused]] const auto wide = va_arg(rest, long double);
      continue;
    }
    if (type == PA_DOUBLE || type == PA_FLOAT) {
      [[maybe_unused]] const auto number = va_arg(rest, double);
      continue;
    }
    const char* const text = va_arg(rest, const char*);
    const auto starred = static_cast<int>(std::exchange(previous, address_of(text)));
    if ((type & PA_FLAG_PTR) != 0 || type == PA_WSTRING) context::unmodelled("a format with %n or a wide string");
    if (type != PA_STRING) continue;
    const std::string_view details = next_string_conversion(unread);
    if (details.find_first_of("$l") != std::string_view::npos) context::unmodelled("a numbered or wide %s");
    const std::size_t dot = details.find('.');
    const long precision = dot == std::string_view::npos ? -1
                           : details.ends_with('*')      ? starred
                                                         : std::strtol(&details[dot] + 1, nullptr, 10);
    if (text == nullptr) continue;
    const std::size_t length =
        read_text_to_print(text, precision < 0 ? kUnbounded : static_cast<std::size_t>(precision));
    if (output.contains(address_of(text)))
      context::fail(FaultKind::kInvalidAccess, "a string is formatted into itself");
    varies |= holds_varying_bytes(address_of(text), length);
  }
  va_end(rest);
  return varies;
}

int format_into(char* buffer, std::size_t size, const char* format, std::va_list arguments) {
  bool varies = take_all_arguments();
  context::note_side_effect();
  varies |= read_format(format, arguments, {address_of(buffer), address_of(buffer) + std::min<std::size_t>(size, 1)});
  if (varies && size == kUnbounded) context::unmodelled("sprintf of the time, which has no bound on its length");
  std::va_list again;
  va_copy(again, arguments);
  const int length = std::vsnprintf(nullptr, 0, format, again);
  va_end(again);
  if (length >= 0) context::write(buffer, varies ? size : std::min(size, static_cast<std::size_t>(length) + 1));
  if (varies) std::memset(buffer, 0, size);
  std::vsnprintf(buffer, size, format, arguments);
  // The text could be of any length, so all but the last byte is unknown.
  for (std::size_t at = 0; varies && at + 1 < size; at += 8)
    store_mark(address_of(buffer) + at, std::min<std::size_t>(size - 1 - at, 8), opaque_result());
  if (varies) give_result({0, opaque_result()});
  return length;
}

int print_to(std::FILE* stream, const char* format, std::va_list arguments) {
  bool varies = take_all_arguments();
  std::string& text = take_stream(stream);
  varies |= read_format(format, arguments);
  std::array<char, 256> buffer;
  std::va_list again;
  va_copy(again, arguments);
  const int length = std::vsnprintf(buffer.data(), buffer.size(), format, again);
  va_end(again);
  const auto size = static_cast<std::size_t>(std::max(length, 0));
  if (size < buffer.size()) {
    text.append(buffer.data(), size);
  } else {
    text.resize(text.size() + size);
    std::vsnprintf(text.data() + text.size() - size, size + 1, format, arguments);
  }
  if (varies) give_result({0, opaque_result()});
  return length;
}

int print_list(const char* format, std::va_list arguments) { return print_to(stdout, format, arguments); }

// The forms that _FORTIFY_SOURCE calls.
int print_checked(std::FILE* stream, int /*level*/, const char* format, std::va_list arguments) {
  return print_to(stream, format, arguments);
}

int format_checked(char* buffer, std::size_t size, int /*level*/, std::size_t room, const char* format,
                   std::va_list arguments) {
  const int length = format_into(buffer, std::min(size, room), format, arguments);
  require_room(size == kUnbounded ? static_cast<std::size_t>(length) + 1 : size, room);
  return length;
}

// Defines a variadic function, whose last named parameter is `format`, by its counterpart on a va_list.
#define FENCEPOST_VARIADIC(call) \
  std::va_list arguments;        \
  va_start(arguments, format);   \
  const int result = call;       \
  va_end(arguments);             \
  return result

int on_printf(const char* format, ...) { FENCEPOST_VARIADIC(print_to(stdout, format, arguments)); }
int on_fprintf(std::FILE* stream, const char* format, ...) { FENCEPOST_VARIADIC(print_to(stream, format, arguments)); }
int on_checked_fprintf(std::FILE* stream, int /*level*/, const char* format, ...) {
  FENCEPOST_VARIADIC(print_to(stream, format, arguments));
}
int on_checked_printf(int /*level*/, const char* format, ...) {
  FENCEPOST_VARIADIC(print_to(stdout, format, arguments));
}
int on_checked_sprintf(char* buffer, int level, std::size_t room, const char* format, ...) {
  FENCEPOST_VARIADIC(format_checked(buffer, kUnbounded, level, room, format, arguments));
}
int on_checked_snprintf(char* buffer, std::size_t size, int level, std::size_t room, const char* format, ...) {
  FENCEPOST_VARIADIC(format_checked(buffer, size, level, room, format, arguments));
}
int on_sprintf(char* buffer, const char* format, ...) {
  FENCEPOST_VARIADIC(format_into(buffer, kUnbounded, format, arguments));
}
int on_snprintf(char* buffer, std::size_t size, const char* format, ...) {
  FENCEPOST_VARIADIC(format_into(buffer, size, format, arguments));
}

std::size_t write_items(const char* data, std::size_t size, std::size_t count, std::FILE* stream) {
  std::string& text = take_stream(stream);
  context::touch(data, size * count);
  require_initialised_bytes(data, size * count, "what is printed");
  text.append(data, size * count);
  return size == 0 ? 0 : count;
}

int put_string(const char* text, std::FILE* stream) {
  return static_cast<int>(write_items(text, read_text_to_print(text, kUnbounded), 1, stream));
}

int put_line(const char* text) {
  put_string(text, stdout);
  context::process_state().output += '\n';
  return 1;
}

int put_character(int character, std::FILE* stream) {
  take_stream(stream) += static_cast<char>(character);
  return static_cast<unsigned char>(character);
}

int print_character(int character) { return put_character(character, stdout); }

void print_error(const char* text) {
  if (text != nullptr) put_string(text, stderr);
}

std::size_t write_to_descriptor(int descriptor, const char* data, std::size_t size) {
  std::FILE* const stream = descriptor == STDOUT_FILENO ? stdout : stderr;
  return write_items(data, 1, size, descriptor == fileno(stream) ? stream : nullptr);
}

bool synchronise_streams(bool synchronised) {
  context::note_side_effect();
  bool& unsynchronised = context::process_state().streams_are_unsynchronised;
  return !std::exchange(unsynchronised, unsynchronised || !synchronised);  // As in libstdc++, there is no way back.
}

}  // namespace

void add_output(Interceptors& table) {
  table.marked({"printf"}, on_printf);
  table.marked({"fprintf"}, on_fprintf);
  table.marked({"__fprintf_chk"}, on_checked_fprintf);
  table.marked({"__printf_chk"}, on_checked_printf);
  table.event({"__sprintf_chk"}, on_checked_sprintf);
  table.marked({"__snprintf_chk"}, on_checked_snprintf);
  table.event({"__vfprintf_chk"}, print_checked);
  table.event({"__vsnprintf_chk"}, format_checked);
  table.event({"sprintf"}, on_sprintf);
  table.marked({"snprintf"}, on_snprintf);
  table.event({"vprintf"}, print_list);
  table.event({"vfprintf"}, print_to);
  table.event({"vsnprintf"}, format_into);
  table.event({"fwrite"}, write_items);
  table.event({"fputs"}, put_string);
  table.event({"puts"}, put_line);
  table.event({"putc", "fputc"}, put_character);
  table.event({"putchar"}, print_character);
  table.event({"perror"}, print_error);
  table.event({"write"}, write_to_descriptor);
  // The standard streams are set up once, before the search, and always write through at once.
  table.plain({"_ZNSt8ios_base4InitC1Ev", "_ZNSt8ios_base4InitD1Ev"}, just_return<0>);
  table.plain({"_ZNSt8ios_base15sync_with_stdioEb", "_ZNSt3__18ios_base15sync_with_stdioEb"}, synchronise_streams);
  table.plain({"fflush", "setvbuf", "setbuf"}, just_return<0>);
}

}  // namespace fencepost::checker
