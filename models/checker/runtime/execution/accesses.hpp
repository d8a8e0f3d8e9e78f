// The running thread's accesses to memory: each is checked for races, and leaves evidence for the search's assumptions.
#pragma once

#include <algorithm>

#include "models/checker/runtime/execution/heap.hpp"
#include "models/checker/runtime/runtime.hpp"

namespace fencepost::checker {

/// A plain access, or a free.
void check_access(Address address, std::size_t size, AccessType type);

/// The same, for one that no round of a loop needs to know of.
void check_without_logging(Address address, std::size_t size, AccessType type);

/// Says where the proposed action takes place, and checks it against plain accesses. An object of size zero has no
/// memory.
void locate(Action& action, Address address, unsigned size);

/// A CAS counts as a read until it is known to have succeeded.
void check_successful_cas();

/// The thread does something that a loop cannot repeat unnoticed, and that cannot be undone.
void note_side_effect();

/// Whether the thread is trying another way through a loop, and will be put back afterwards.
inline bool is_rewound() { return runtime.options.what_if && running_thread().window.watched; }

/// Call when any of these changes.
inline void choose_path(Thread& thread) {
  thread.slow_path = thread.window.watched || runtime.options.observer != nullptr || runtime.options.what_if;
}

/// Calls `body(address, size)` for each part of the bytes that lies in one aligned word.
[[gnu::always_inline]] inline void for_each_word(Address address, std::size_t size, auto body) {
  while (size != 0) {
    const std::size_t part = std::min(size, 8 - address % 8);
    body(address, part);
    address += part;
    size -= part;
  }
}

/// Reports the clash, unless `earlier` is out of date. The access is then recorded after all.
void resolve_clash(Address address, std::size_t size, AccessType type, const Shadow::Record& earlier);

/// The fast path, for an access within one aligned word.
[[gnu::always_inline]] inline void check_word(Thread& thread, Address address, std::size_t size, AccessType type,
                                              bool sizes_may_differ = false) {
  ExecutionState& state = runtime.state;
  ++state.work;
  const Address word = address & ~Address{7};
  const std::uint8_t bytes = bytes_of_word(address, size);
  if (layout::is_in_a_heap(word) && state.shadow.is_untouched(word)) introduce_heap_word(word, bytes, type);
  if (const Shadow::Record* earlier = state.shadow.access(word, bytes, type, thread.accessor, sizes_may_differ)) {
    resolve_clash(address, size, type, *earlier);
  }
  if (!state.threads.are_concurrent() || (thread.arena.is_unpublished(address) && !runtime.options.reuses_memory))
    return;
  std::uint32_t evidence = 0;
  if (is_write(type) == is_atomic(type)) evidence = is_atomic(type) ? kAtomicallyWritten : kPlainlyRead;
  if (is_write(type) && !is_atomic(type)) {
    const Graph& graph = runtime.scheduler.graph();
    const Event& context = graph[thread.context];
    evidence =
        context.porf.within(context.happens_before, graph.width()) ? kOverwritten : kOverwritten | kLooselyWritten;
  }
  if ((bytes & 0x0fU) != 0) runtime.options.assumptions->note_access(word, thread.id(), evidence);
  if ((bytes & 0xf0U) != 0) runtime.options.assumptions->note_access(word + 4, thread.id(), evidence);
}

}  // namespace fencepost::checker
