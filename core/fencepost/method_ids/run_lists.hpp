// Lists of runs, linked through each run's first slot, so that they allocate nothing.
#pragma once

#include <atomic>
#include <fencepost/method_ids/slot_store.hpp>

namespace fencepost::method_ids_detail {

// A list that one thread uses. It does not own its runs, and pop() writes no slot, so a copy serves as a cursor.
class RunList {
 public:
  constexpr explicit RunList(Index top = kNoIndex) noexcept : top_(top) {}

  [[nodiscard]] constexpr bool empty() const noexcept { return top_ == kNoIndex; }
  [[nodiscard]] constexpr Index top() const noexcept { return top_; }

  template <MethodIdSizes kSizes>
  void push(const SlotStore<kSizes>& store, Run run) noexcept {
    Slot& slot = store[run.start];
    // Relaxed, both: the run is the caller's, and no id resolves to a vacant slot.
    const Word word = slot.load(std::memory_order_relaxed);
    slot.store(linked_word(run.length, top_, word), std::memory_order_relaxed);
    top_ = run.start;
  }

  // The list must not be empty.
  template <MethodIdSizes kSizes>
  Run pop(const SlotStore<kSizes>& store) noexcept {
    // Acquire: it pairs with nothing, as the link is this thread's own or was published by RunStack::push(). It keeps a
    // later write from overtaking this read, which could then see what that write led another thread to store here.
    const Word word = store[top_].load(std::memory_order_acquire);
    const Run run{top_, linked_length(word)};
    top_ = linked_next(word);
    return run;
  }

 private:
  Index top_;
};

// A Treiber stack. The head holds the top's index and a 34-bit count of pops, which defeats ABA.
class RunStack {
 public:
  template <MethodIdSizes kSizes>
  void push(const SlotStore<kSizes>& store, Run run) noexcept {
    // Relaxed: the old top is linked to, not followed.
    Word head = head_.load(std::memory_order_relaxed);
    do {
      list_at(head).push(store, run);
      // Release: publishes the link, and the generations of the run's slots, to pop() and peek().
    } while (!head_.compare_exchange_strong(head, with_top(head, run.start), std::memory_order_release,
                                            std::memory_order_relaxed));
  }

  // An empty run if the stack is empty.
  template <MethodIdSizes kSizes>
  Run pop(const SlotStore<kSizes>& store) noexcept {
    for (;;) {
      Word head = load_head();
      RunList list = list_at(head);
      if (list.empty()) {
        return {};
      }
      // If another thread has taken the run, this reads rubbish; but then the count has moved, and the update fails.
      const Run run = list.pop(store);
      // Relaxed: load_head() has acquired. As an update, this continues the release sequences of the runs beneath.
      if (head_.compare_exchange_strong(head, with_top(head + kOnePop, list.top()), std::memory_order_relaxed,
                                        std::memory_order_relaxed)) {
        return run;
      }
    }
  }

  // The runs pushed so far. Nothing may be popped while the caller walks them.
  [[nodiscard]] RunList peek() const noexcept { return list_at(load_head()); }

  // Forgets every run. No other thread may be using the stack.
  void reset() noexcept { head_.store(kNoIndex, std::memory_order_relaxed); }

 private:
  static constexpr Word kOnePop = Word{kNoIndex} + 1;

  static constexpr RunList list_at(Word head) noexcept { return RunList(static_cast<Index>(head % kOnePop)); }
  static constexpr Word with_top(Word head, Index top) noexcept { return head - head % kOnePop + top; }

  // Acquire: pairs with push().
  [[nodiscard]] Word load_head() const noexcept { return head_.load(std::memory_order_acquire); }

  std::atomic<Word> head_{kNoIndex};
};

}  // namespace fencepost::method_ids_detail
