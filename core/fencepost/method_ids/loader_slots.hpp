// The slots of one class loader: the blocks that it owns, and which of their slots are free.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <fencepost/method_ids/block_pool.hpp>
#include <fencepost/method_ids/cursors.hpp>
#include <fencepost/method_ids/thread_runs.hpp>

namespace fencepost::method_ids_detail {

template <MethodIdSizes kSizes>
class LoaderSlots {
 public:
  explicit LoaderSlots(BlockPool<kSizes>& pool) noexcept : pool_(pool) {}

  [[nodiscard]] const SlotStore<kSizes>& store() const noexcept { return pool_.store(); }

  // From one to `most` free slots.
  Run take(std::size_t most) {
    const Run run = kHasThreadRuns ? thread_runs_.take(most) : Run{};
    if (run.empty()) [[unlikely]] {
      return take_shared(most);
    }
    return run;
  }

  // Exactly `count` free slots. On failure the loader owns no more blocks than before, so it starves no other.
  RunList reserve(std::size_t count) {
    if (count > SlotStore<kSizes>::kMostSlots) {
      throw OutOfMethodIds();
    }
    RunList reserved;
    while (count > 0) {
      Run run = kHasThreadRuns ? thread_runs_.take(count) : Run{};
      run = run.empty() ? take_owned(count) : run;
      if (run.empty()) {
        break;
      }
      reserved.push(store(), run);
      count -= run.length;
    }
    try {
      for (RunList blocks = take_blocks(count); !blocks.empty();) {
        const Run run = trim(adopt(blocks.pop(store())), count);
        if (!run.empty()) {
          reserved.push(store(), run);
          count -= run.length;
        }
      }
    } catch (...) {
      give_back(reserved);
      throw;
    }
    return reserved;
  }

  // Makes slots of this loader free again. None may be live or retired.
  void give_back(Run run) noexcept {
    if (run.empty() || (run.length >= kSizes.thread_run && thread_runs_.offer(run))) return;
    if (!cursors_.offer(run)) spare_.push(store(), run);
  }

  void give_back(RunList runs) noexcept {
    while (!runs.empty()) {
      give_back(runs.pop(store()));
    }
  }

  // The caller must have acquired a live word from the slot, which orders adopt() before this.
  [[nodiscard]] bool owns(Index index) const noexcept {
    // Acquire: pairs with adopt(). If the block has come to this loader since, the caller must find that word dead.
    return store().owner(index).load(std::memory_order_acquire) == this;
  }

  [[nodiscard]] std::size_t count_live() const noexcept {
    std::size_t live = 0;
    for (RunList blocks = blocks_.peek(); !blocks.empty();) {
      const Run block = blocks.pop(store());
      const Slot* slots = &store()[block.start];
      for (Index offset = 1; offset < block.length; ++offset) {
        // Relaxed: no method is read.
        live += is_live(slots[offset].load(std::memory_order_relaxed)) ? 1U : 0U;
      }
    }
    return live;
  }

  // Kills every id and returns every block. Every other call on this loader must happen before or after it, which is
  // why all of it is relaxed.
  void clear() noexcept {
    for (RunList blocks = blocks_.peek(); !blocks.empty();) {
      clear_block(blocks.pop(store()));
    }
    blocks_.reset();
    spare_.reset();
    cursors_.reset();
    thread_runs_.reset();
  }

 private:
  static constexpr bool kHasThreadRuns = kSizes.thread_run < kSizes.largest_block;

  // Up to `most` slots of the blocks that the loader has.
  Run take_owned(std::size_t most) noexcept {
    if (const Run run = cursors_.take(most); !run.empty()) return run;
    const Run mislaid = kHasThreadRuns ? thread_runs_.take_mislaid() : Run{};
    return trim(mislaid.empty() ? spare_.pop(store()) : mislaid, most);
  }

  // Threads that race to grow each take a block, and give back what they do not need.
  [[gnu::noinline]] Run take_shared(std::size_t most) {
    const Run run = take_owned(most);
    return run.empty() ? trim(adopt(pool_.take(block_length_for(most))), most) : run;
  }

  // Blocks with room for `count` ids, not yet adopted: all of them or none.
  RunList take_blocks(std::size_t count) {
    RunList blocks;
    try {
      while (count > 0) {
        const Run block = pool_.take(block_length_for(count));
        blocks.push(store(), block);
        count -= block.after(1).first(count).length;
      }
    } catch (...) {
      while (!blocks.empty()) {
        pool_.put(blocks.pop(store()));
      }
      throw;
    }
    return blocks;
  }

  // Twice the latest block, or more if `count` ids need it.
  [[nodiscard]] Index block_length_for(std::size_t count) const noexcept {
    RunList blocks = blocks_.peek();
    const Index next = blocks.empty() ? kSizes.first_block : blocks.pop(store()).length * 2;
    const std::size_t length = std::max<std::size_t>(count + 1, next);
    return std::bit_ceil(static_cast<Index>(std::min<std::size_t>(length, kSizes.largest_block)));
  }

  // Makes a block this loader's, and returns the slots after its header. So slot 0, and id 0, are never handed out.
  Run adopt(Run block) noexcept {
    std::atomic<const void*>* owners = &store().owner(block.start);
    for (Index part = 0; part < block.length / kSizes.first_block; ++part) {
      // Release: publishes the last owner's clear() to owns().
      owners[part].store(this, std::memory_order_release);
    }
    blocks_.push(store(), block);
    return block.after(1);
  }

  Run trim(Run run, std::size_t most) noexcept {
    const Run kept = run.first(most);
    give_back(run.after(kept.length));
    return kept;
  }

  void clear_block(Run block) noexcept {
    Slot* slots = &store()[block.start];
    bool worn = false;
    for (Index offset = 1; offset < block.length; ++offset) {
      Word word = slots[offset].load(std::memory_order_relaxed);
      if (is_live(word)) {
        // A replace() that slips in here keeps the generation, so it is simply overwritten.
        word = dead_word(word);
        slots[offset].store(word, std::memory_order_relaxed);
      }
      worn |= has_generation(word, kSizes.generations);
    }
    if (worn) {
      pool_.salvage(block);
    } else {
      pool_.put(block);
    }
  }

  BlockPool<kSizes>& pool_;
  ThreadRuns thread_runs_;
  Cursors cursors_;
  RunStack spare_;   // The free runs that are in no lane or cursor.
  RunStack blocks_;  // Never popped: clear() takes them all.
};

}  // namespace fencepost::method_ids_detail
