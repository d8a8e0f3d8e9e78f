#include "models/checker/runtime/execution/variables.hpp"

#include <unwind.h>

#include <algorithm>
#include <cstring>

#include "models/checker/runtime/execution/accesses.hpp"
#include "models/checker/runtime/execution/heap.hpp"
#include "models/checker/runtime/marks/memory_marks.hpp"
#include "models/checker/runtime/process/modules.hpp"

namespace fencepost::checker {
namespace {

enum class FrameOwner : std::uint8_t { kNobody, kLibrary, kProgram };

// The runtime's innermost frames lie where the program has none.
FrameOwner owner_of(Address address) {
  struct Search {
    Address address;
    FrameOwner owner = FrameOwner::kNobody;
  } search{address};
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        auto& [wanted, owner] = *static_cast<Search*>(data);
        if (_Unwind_GetCFA(context) > wanted) return _URC_END_OF_STACK;  // This is the frame's stack pointer.
        const Address pc = _Unwind_GetIP(context);
        if (executable().code.contains(pc)) {
          owner = FrameOwner::kProgram;
        } else if (owner != FrameOwner::kNobody || is_in_cxx_library(pc)) {
          owner = FrameOwner::kLibrary;
        }
        return _URC_NO_REASON;
      },
      &search);
  return search.owner;
}

// Where gaps have begun in any execution, in order. The shadow memory knows which are there now.
std::vector<Address> known_gaps;

}  // namespace

void begin_variable(Address address, std::size_t size) {
  if (runtime.options.what_if) return;
  for_each_word(address, size, [](Address first, std::size_t part) {
    runtime.state.shadow.forget(first & ~Address{7}, bytes_of_word(first, part));
  });
}

// No loop needs to log it: a round that ends a variable has also begun it, and filled it.
void end_variable(Address address, std::size_t size) {
  if (!runtime.options.what_if) check_without_logging(address, size, AccessType::kEnded);
  require_no_held_mutex({address, address + size});
  clear_marks(address, size);
  std::memset(pointer_to(address), kEndedFill, size);
}

void add_gap(Address address) {
  if (runtime.options.what_if) return;
  const auto place = std::ranges::lower_bound(known_gaps, address);
  if (place == known_gaps.end() || *place != address) known_gaps.insert(place, address);
  begin_variable(address, kGapAfterBlock);
  for_each_word(address, kGapAfterBlock, [](Address first, std::size_t part) {
    runtime.state.shadow.add_gap(first & ~Address{7}, bytes_of_word(first, part), running_thread().accessor);
  });
}

bool crosses_a_gap(Address from, Address to) {
  // From null, or to another kind of memory, it is a pointer that was kept as a distance.
  const Range area = layout::kAll.contains(from) ? layout::stack(layout::owner(from)) : executable().image;
  if (runtime.options.what_if || !area.contains(from) || !area.contains(to)) return false;
  const auto first = std::ranges::upper_bound(known_gaps, std::min(from, to));
  const auto last = std::lower_bound(first, known_gaps.end(), std::max(from, to));
  // Code that is not instrumented may have a variable where a gap was.
  return std::any_of(first, last, [](Address gap) {
    return runtime.state.shadow.is_gap(gap) && !runtime.state.shadow.is_gap(gap - 1) &&
           (runtime.options.runs_main && owner_of(gap) != FrameOwner::kLibrary);
  });
}

bool is_in_use_again(Address address, std::size_t size, AccessType type) {
  if (type == AccessType::kEnded) return true;
  if (const FrameOwner owner = owner_of(address); owner != FrameOwner::kProgram) return owner == FrameOwner::kLibrary;
  if (runtime.options.runs_main) return false;
  // A test framework is in the executable but not instrumented, so its variables begin unseen, with a write.
  return is_write(type) || std::ranges::any_of(std::span(pointer_to<std::uint8_t>(address), size),
                                               [](std::uint8_t byte) { return byte != kEndedFill; });
}

}  // namespace fencepost::checker
