#include "models/checker/runtime/marks/calls.hpp"

#include <cxxabi.h>

#include <cstring>
#include <unordered_map>

#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/marks/decisions.hpp"
#include "models/checker/runtime/marks/memory_marks.hpp"
#include "models/checker/runtime/process/modules.hpp"
#include "models/checker/runtime/runtime.hpp"

namespace fencepost::checker {
namespace {

struct Import {
  std::string_view name = "a variadic or uninstrumented function";
  MarkedArguments arguments = MarkedArguments::kRefused;
};
std::unordered_map<Address, Import> described_imports;

// Where each argument that is passed in memory was copied from.
std::array<Address, MarkSlots{}.arguments.size()> sources_of_copies;

// A structure may have padding, and members that the other side does not use. So only a whole value counts.
void require_some_initialised(Mark mark, std::string_view use) {
  if (mark == kUninitialised) require_initialised_bits(mark, 1, use);
}

// Nothing, unless the callee is instrumented and has a parameter for the slot.
std::optional<bool> takes_slot(Address callee, unsigned slot) {
  FunctionPrefix prefix{};
  if (slot < MarkSlots{}.arguments.size() && executable().code.contains(callee - sizeof prefix))
    std::memcpy(&prefix, pointer_to(callee - sizeof prefix), sizeof prefix);
  if (prefix.signature != FunctionPrefix::kSignature || ((prefix.taken | prefix.unused) >> slot & 1U) == 0)
    return std::nullopt;
  return (prefix.taken >> slot & 1U) != 0;
}

void pass_mark(Address callee, unsigned slot, Mark mark) {
  if (mark == kUnmarked) return;
  const std::optional<bool> is_taken = takes_slot(callee, slot);
  if (is_taken == true) __fencepost_marks.arguments[slot] = mark;
  if (is_taken) return;
  const auto described = described_imports.find(callee);
  const Import import = described != described_imports.end() ? described->second : Import{};
  if (import.arguments == MarkedArguments::kTaken && slot < MarkSlots{}.arguments.size()) {
    __fencepost_marks.arguments[slot] = mark;
    return;
  }
  if (described == described_imports.end() && mark == kUninitialised && runtime.options.environment.finds_uninitialised)
    context::unmodelled("an uninitialised value is passed to " + std::string(import.name));
  // No function of the C library takes a structure by value.
  const bool is_scalar = described != described_imports.end() && !import.name.starts_with("_");
  if (is_scalar || mark == kUninitialised)
    require_initialised_bits(mark, ~Value{0}, "an argument of " + demangled(import.name));
  if (!runtime.terms.varies(mark)) return;
  if (import.arguments != MarkedArguments::kComputed) refuse_varying_argument(import.name);
  __fencepost_marks.results[0] = opaque_result();
}

void return_mark(Address return_address, unsigned slot, Mark mark) {
  if (executable().code.contains(return_address) && slot < MarkSlots{}.results.size()) {
    __fencepost_marks.results[slot] = mark;
    return;
  }
  require_some_initialised(mark, "a result that is returned to a library");
  if (runtime.terms.varies(mark)) context::unmodelled("a result that depends on the time is returned to a library");
}

void pass_bytes(Address callee, unsigned slot, Address from, std::size_t size) {
  if (takes_slot(callee, slot) == true) {
    __fencepost_marks.arguments[slot] = kOfPointer;
    sources_of_copies[slot] = from;
  } else if (holds_varying_bytes(from, size)) {
    refuse_varying_argument(Import{}.name);
  }
}

void take_bytes(unsigned slot, Address to, std::size_t size) {
  if (std::exchange(__fencepost_marks.arguments[slot], kUnmarked) != kUnmarked)
    copy_marks(to, sources_of_copies[slot], size);
}

}  // namespace

std::string demangled(std::string_view name) {
  std::string text(name);
  char* const plain = name.starts_with("_Z") ? abi::__cxa_demangle(text.c_str(), nullptr, nullptr, nullptr) : nullptr;
  if (plain != nullptr) text = plain;
  std::free(plain);
  return text;
}

void refuse_varying_argument(std::string_view function) {
  context::unmodelled("a value that depends on the time is passed to " + demangled(function));
}

void describe_import(Address code, std::string_view name, MarkedArguments arguments) {
  described_imports[code] = {name, arguments};
}

Marked take_argument(unsigned slot, Value value) {
  return {value, std::exchange(__fencepost_marks.arguments[slot], kUnmarked)};
}

bool take_all_arguments() {
  bool varies = false;
  for (const Mark mark : std::exchange(__fencepost_marks.arguments, {})) {
    require_initialised_bits(mark, ~Value{0}, "what is printed");
    varies |= runtime.terms.varies(mark);
  }
  return varies;
}

Mark opaque_result() {
  Thread& self = running_thread();
  return runtime.terms.opaque(std::uint64_t{++self.opaque_calls} * kMaxThreads + self.id());
}

std::uint64_t give_result(Marked result, unsigned slot) {
  // A library that calls an interceptor would not take the mark.
  if (result.mark != kUnmarked) return_mark(context::caller().pc, slot, result.mark);
  return static_cast<std::uint64_t>(result.value);
}

void add_marked_calls(Interceptors& table) {
  table.plain({"__fencepost_pass_mark"}, pass_mark);
  table.plain({"__fencepost_return_mark"}, return_mark);
  table.plain({"__fencepost_pass_bytes"}, pass_bytes);
  table.plain({"__fencepost_take_bytes"}, take_bytes);
}

}  // namespace fencepost::checker
