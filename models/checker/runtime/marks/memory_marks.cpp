#include "models/checker/runtime/marks/memory_marks.hpp"

#include <cstring>

#include "models/checker/runtime/execution/accesses.hpp"

namespace fencepost::checker {
namespace {

// For up to eight bytes.
std::uint64_t bytes_at(Address address, std::size_t size) {
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, pointer_to(address), size);
  return bytes;
}

[[gnu::always_inline]] inline bool has_fill(std::uint64_t bytes) {
  constexpr std::uint64_t kEach = 0x0101010101010101U;
  const auto has_zero = [](std::uint64_t word) { return (word - kEach) & ~word & kEach << 7U; };
  return (has_zero(bytes ^ kEach * kHeapFill) | has_zero(bytes ^ kEach * kStackFill)) != 0;
}

// Of an aligned word, as a mask. A library's code writes unannounced, and shows that by what has lost its fill.
std::uint8_t uninitialised_bytes(Address word) {
  if (runtime.options.what_if && !is_rewound()) return 0;  // The shadow memory is not being kept.
  Shadow& shadow = runtime.state.shadow;
  const bool is_new = layout::is_in_a_heap(word) && shadow.is_untouched(word);
  const std::uint8_t bytes = is_new ? bytes_within(find_block(word), word) : shadow.uninitialised_bytes(word);
  std::uint8_t filled = 0;
  for (unsigned at = 0; at < 8; ++at)
    filled |= static_cast<std::uint8_t>(is_fill(*pointer_to<std::uint8_t>(word + at)) << at);
  return (bytes & ~filled) == 0 && runtime.options.environment.finds_uninitialised ? bytes : 0;
}

void log_change(const Slice& slice, bool added) {
  if (is_rewound()) note_side_effect();
  LoopWindow& window = running_thread().window;
  if (window.watched) window.mark_changes.push_back({slice, added});
}

void add_slice(const Slice& slice) {
  log_change(slice, true);
  runtime.state.marked_bytes.insert(slice);
}

bool is_intact(const Slice& slice) { return bytes_at(slice.address, slice.size) == slice.bytes; }

void remove_slices(Range range) {
  const std::span<const Slice> old = runtime.state.marked_bytes.overlapping(range);
  if (old.empty() || range.size() == 0) return;
  const Slice first = old.front();
  const Slice last = old.back();
  for (const Slice& slice : old) log_change(slice, false);
  runtime.state.marked_bytes.erase(old);
  if (first.address < range.begin) add_slice(first.within({first.address, range.begin}));
  if (last.end() > range.end) add_slice(last.within({range.end, last.end()}));
}

void add_value(Address address, std::size_t size, Mark mark) {
  const Term& term = runtime.terms[mark];
  const bool is_too_wide = size > sizeof(Value);
  for (std::size_t at = 0; at < size; at += 8) {
    const auto part = static_cast<std::uint8_t>(std::min<std::size_t>(size - at, 8));
    if (!is_too_wide && static_cast<std::uint64_t>((term.varying | term.uninitialised) >> 8 * at) == 0) continue;
    add_slice({address + at, bytes_at(address + at, part), mark, part, static_cast<std::uint8_t>(is_too_wide ? 0 : at),
               static_cast<std::uint8_t>(std::min(size, sizeof(Value)))});
  }
}

// Whether the uninitialised bits are whole bytes that still have their fill. If so, gives those to the shadow memory.
bool try_to_store_as_fill(Address address, std::size_t size, const Term& term) {
  if (term.varying != 0 || term.is_doubtful) return false;
  const auto bits_of = [&](Address byte) {
    return static_cast<std::uint8_t>(term.uninitialised >> 8 * ((byte - address) % sizeof(Value)));
  };
  for (Address byte = address; byte < address + size; ++byte) {
    if (bits_of(byte) != 0 && (bits_of(byte) != UINT8_MAX || !is_fill(*pointer_to<std::uint8_t>(byte)))) return false;
  }
  if (runtime.options.what_if) return true;
  for_each_word(address, size, [&](Address first, std::size_t part) {
    std::uint8_t bytes = 0;
    for (Address byte = first; byte < first + part; ++byte)
      bytes |= static_cast<std::uint8_t>(bits_of(byte) & bytes_of_word(byte, 1));
    runtime.state.shadow.leave_uninitialised(first & ~Address{7}, bytes);
  });
  return true;
}

[[gnu::noinline]] Mark assemble_mark(Address address, std::size_t size) {
  Terms& terms = runtime.terms;
  if (size > sizeof(Value)) {
    // No mark can say which of so many bits are which.
    for (Address at = address; at < address + size; at += 8) {
      if (load_mark(at, std::min<std::size_t>(address + size - at, 8)) != kUnmarked)
        return terms.uninitialised(~Value{0}, kWidestMarked, true);
    }
    return kUnmarked;
  }
  const auto width = static_cast<unsigned>(8 * size);
  Marked rest;
  std::memcpy(&rest.value, pointer_to(address), size);
  Value unwritten = 0;
  for_each_word(address, size, [&](Address first, std::size_t part) {
    const unsigned bytes = has_fill(bytes_at(first, part)) ? uninitialised_bytes(first & ~Address{7}) : 0;
    for (Address byte = first; bytes != 0 && byte < first + part; ++byte) {
      if ((bytes >> byte % 8 & 1U) != 0) unwritten |= Value{UINT8_MAX} << 8 * (byte - address);
    }
  });
  rest.mark = terms.uninitialised(unwritten, width);
  if (!runtime.state.marked_bytes.may_overlap(address, size)) return rest.mark;
  Marked parts;
  for (const Slice& whole : runtime.state.marked_bytes.overlapping({address, address + size})) {
    const Slice slice = whole.within({address, address + size});
    if (!is_intact(slice)) continue;
    if (slice.size == size && slice.whole_size == size) return slice.mark;
    const unsigned from = 8U * slice.whole_size;
    const Address shift = 8 * (slice.address - address);
    const unsigned skipped = 8U * slice.offset;
    Marked part = terms.apply(MarkOp::kLShr, {Value{slice.bytes} << skipped, slice.mark}, {skipped}, from);
    part = terms.resize(terms.resize(part, from, 8U * slice.size), 8U * slice.size, width);
    rest.value &= ~(low_ones(8U * slice.size) << shift);
    parts = terms.apply(MarkOp::kOr, terms.apply(MarkOp::kShl, part, {shift}, width), parts, width);
  }
  return terms.apply(MarkOp::kOr, parts, rest, width).mark;
}

}  // namespace

Mark load_mark(Address address, std::size_t size) {
  const bool is_plain = std::has_single_bit(size) && size <= 8 &&
                        !runtime.state.marked_bytes.may_overlap(address, size) &&
                        !has_fill(static_cast<std::uint64_t>(read_memory(address, static_cast<unsigned>(size))));
  return is_plain ? kUnmarked : assemble_mark(address, size);
}

void clear_marks(Address address, std::size_t size) {
  if (runtime.state.marked_bytes.may_overlap(address, size)) remove_slices({address, address + size});
}

void store_mark(Address address, std::size_t size, Mark mark) {
  clear_marks(address, size);
  if (mark == kOfPointer) mark = is_filled(bytes_at(address, sizeof(Address))) ? kUninitialised : kUnmarked;
  if (mark != kUnmarked && !try_to_store_as_fill(address, size, runtime.terms[mark])) add_value(address, size, mark);
}

void store_mark_atomically(Address address, std::size_t size, Mark mark) {
  clear_marks(address, size);
  if (mark != kUnmarked) add_value(address, size, mark);
}

void copy_marks(Address to, Address from, std::size_t size) {
  static std::vector<Slice> slices;
  static std::vector<std::pair<Address, unsigned>> unwritten;  // Where each word of the source goes, and its bytes.
  slices.clear();
  unwritten.clear();
  if (size != 0 && runtime.state.marked_bytes.may_overlap(from, size)) {
    for (const Slice& whole : runtime.state.marked_bytes.overlapping({from, from + size})) {
      if (const Slice slice = whole.within({from, from + size}); is_intact(slice))
        slices.emplace_back(slice).address += to - from;
    }
  }
  for_each_word(from, size, [&](Address first, std::size_t part) {
    const Address word = first & ~Address{7};
    if (!has_fill(*pointer_to<std::uint64_t>(word))) return;
    const unsigned bytes = uninitialised_bytes(word) & bytes_of_word(first, part);
    if (bytes != 0) unwritten.emplace_back(word + to - from, bytes);
  });
  check_access(to, size, AccessType::kWrite);
  clear_marks(to, size);
  for (const Slice& slice : slices) add_slice(slice);
  if (runtime.options.what_if) return;
  for (const auto& [address, bytes] : unwritten) {
    const unsigned shifted = bytes << address % 8;
    runtime.state.shadow.leave_uninitialised(address & ~Address{7}, static_cast<std::uint8_t>(shifted));
    runtime.state.shadow.leave_uninitialised((address & ~Address{7}) + 8, static_cast<std::uint8_t>(shifted >> 8U));
  }
}

void write_uninitialised(Address address, std::size_t size) {
  check_access(address, size, AccessType::kWrite);
  clear_marks(address, size);
  if (runtime.options.what_if) return;
  for_each_word(address, size, [](Address first, std::size_t part) {
    runtime.state.shadow.leave_uninitialised(first & ~Address{7}, bytes_of_word(first, part));
  });
}

bool holds_varying_bytes(Address address, std::size_t size) {
  const Range range{address, address + size};
  return size != 0 && runtime.state.marked_bytes.may_overlap(address, size) &&
         std::ranges::any_of(runtime.state.marked_bytes.overlapping(range), [&](const Slice& whole) {
           const Slice slice = whole.within(range);
           return (runtime.terms[slice.mark].varying >> 8U * slice.offset & low_ones(8U * slice.size)) != 0 &&
                  is_intact(slice);
         });
}

}  // namespace fencepost::checker
