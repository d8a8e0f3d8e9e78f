// The heap's memory: regions of equal size, handed out in thread-local buffers, and a mark bit for each word.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "models/oracles/reference_heap/object.hpp"

namespace reference_heap {

enum class Purpose { kMutator, kEvacuation };

struct SpaceConfig {
  std::size_t regions = 256;
  std::size_t region_words = 8192;  // A power of two, at least 64. No object is larger.
  std::size_t lab_words = 1024;
  std::size_t reserve_percent = 5;  // Only evacuation may use this.
  // For tests: when it returns true, a request for a new buffer fails as if the heap were full.
  std::function<bool(Purpose)> refuse{};
};

// A thread's own allocation buffer.
struct Lab {
  Word* top = nullptr;
  Word* end = nullptr;

  std::size_t room() const { return static_cast<std::size_t>(end - top); }
  Word* take(std::size_t words) { return std::exchange(top, top + words); }
};

// The atomics here and in the bitmap publish nothing, and totals are read only in a pause.
struct Region {
  std::atomic<std::size_t> live_words{0};
  bool in_collection_set = false;  // Changes only in a pause.
  bool in_use = false;             // Under the space's lock, or in a pause.

  std::size_t live() const { return live_words.load(std::memory_order_relaxed); }
};

class Space {
 public:
  explicit Space(SpaceConfig config)
      : config_(checked(std::move(config))),
        region_shift_(std::countr_zero(config_.region_words)),
        memory_(std::make_unique_for_overwrite<Word[]>(capacity_words())),
        bitmap_(capacity_words() / kBitsPerWord),
        regions_(config_.regions) {
    free_.reserve(regions_.size());
    compacted_to(memory_.get());
  }

  std::size_t region_words() const { return config_.region_words; }
  std::size_t capacity_words() const { return config_.regions * config_.region_words; }
  std::size_t reserve_words() const { return capacity_words() * config_.reserve_percent / 100; }
  std::size_t free_words() const {
    const std::lock_guard lock(mutex_);
    return unclaimed_words();
  }

  std::span<Region> regions() { return regions_; }
  Region& region_of(const void* address) { return regions_[offset(address) >> region_shift_]; }
  Word* bottom(const Region& region) { return &memory_[index(region) << region_shift_]; }

  // Gives `lab` room for at least `words`, unless the heap is full.
  bool refill(Lab& lab, std::size_t words, Purpose purpose) {
    if (config_.refuse && config_.refuse(purpose)) return false;
    const std::lock_guard lock(mutex_);
    if (largest_request(purpose) < words) return false;
    if (current_.room() < words) {
      free_.back()->in_use = true;
      current_.top = bottom(*free_.back());
      current_.end = current_.top + region_words();
      free_.pop_back();
    }
    const std::size_t granted = std::min({std::max(words, config_.lab_words), current_.room(), allowance(purpose)});
    lab.top = current_.take(granted);
    lab.end = current_.top;
    return true;
  }

  bool is_marked(const Object* object) { return (bits(object).load(std::memory_order_relaxed) & bit(object)) != 0; }
  // True for the one caller that sets the bit.
  bool set_mark(const Object* object) {
    return (bits(object).fetch_or(bit(object), std::memory_order_relaxed) & bit(object)) == 0;
  }
  void clear_mark(const Object* object) { bits(object).fetch_and(~bit(object), std::memory_order_relaxed); }

  // As set_mark(), and counts the object as live.
  bool mark_live(const Object* object) {
    if (!set_mark(object)) return false;
    // Acquire: pairs with nothing. It rules out load buffering, which the checker does not explore.
    region_of(object).live_words.fetch_add(object->shape.words(), std::memory_order_acquire);
    return true;
  }

  // In address order. Every walk of the heap is one of these, so the gaps between objects need no filler.
  void for_each_marked(const Region& region, auto visit) {
    Word* base = bottom(region);
    for (const std::atomic<Word>& word : bitmap_of(region)) {
      for (Word rest = word.load(std::memory_order_relaxed); rest != 0; rest &= rest - 1) {
        visit(reinterpret_cast<Object*>(base + std::countr_zero(rest)));
      }
      base += kBitsPerWord;
    }
  }

  void clear_marks(Region& region) {
    for (std::atomic<Word>& word : bitmap_of(region)) word.store(0, std::memory_order_relaxed);
    region.live_words.store(0, std::memory_order_relaxed);
  }

  // The rest is for pauses. No thread may have a buffer in a region that is freed or joins the collection set.
  // Changes still take the lock, because a thread that no pause stops may ask for free_words().

  std::size_t garbage_words(Region& region) {
    if (!region.in_use) return 0;
    return region_words() - (is_current(region) ? current_.room() : 0) - region.live();
  }

  void add_to_collection_set(const std::vector<Region*>& regions) {
    const std::lock_guard lock(mutex_);
    for (Region* region : regions) {
      stop_allocating_in(*region);
      region->in_collection_set = true;
    }
  }

  // Frees each region in use of which `is_garbage` is true.
  void release_if(auto is_garbage) {
    const std::lock_guard lock(mutex_);
    for (Region& region : regions_) {
      if (!region.in_use || !is_garbage(region)) continue;
      stop_allocating_in(region);
      region.in_use = region.in_collection_set = false;
      free_.push_back(&region);
    }
  }

  // Everything from `top` up is free.
  void compacted_to(Word* top) {
    const std::lock_guard lock(mutex_);
    free_.clear();
    current_ = {};
    for (Region& region : regions_) {
      Word* const end = bottom(region) + region_words();
      region.in_collection_set = false;
      region.in_use = bottom(region) < top;
      if (!region.in_use) free_.push_back(&region);
      if (region.in_use && top < end) current_ = {top, end};
    }
  }

 private:
  static constexpr std::size_t kBitsPerWord = 64;

  static SpaceConfig checked(SpaceConfig config) {
    if (config.regions == 0) throw std::invalid_argument("regions must be at least 1");
    if (config.region_words < kBitsPerWord || !std::has_single_bit(config.region_words)) {
      throw std::invalid_argument("region_words must be a power of two, at least 64");
    }
    if (config.regions > SIZE_MAX / 100 / config.region_words) throw std::invalid_argument("regions is too large");
    if (config.reserve_percent >= 100) throw std::invalid_argument("reserve_percent must be below 100");
    return config;
  }

  std::size_t unclaimed_words() const { return free_.size() * region_words() + current_.room(); }
  std::size_t allowance(Purpose purpose) const {
    return unclaimed_words() - (purpose == Purpose::kMutator ? std::min(reserve_words(), unclaimed_words()) : 0);
  }
  // From the current region, or from a new one once the rest of the current one is given up.
  std::size_t largest_request(Purpose purpose) const {
    const std::size_t here = std::min(current_.room(), allowance(purpose));
    return std::max(here, std::min(region_words(), allowance(purpose) - here));
  }
  bool is_current(const Region& region) { return current_.room() != 0 && &region_of(current_.top) == &region; }
  void stop_allocating_in(const Region& region) {
    if (is_current(region)) current_ = {};
  }

  std::size_t index(const Region& region) const { return static_cast<std::size_t>(&region - regions_.data()); }
  std::size_t offset(const void* address) const {
    return static_cast<std::size_t>(static_cast<const Word*>(address) - memory_.get());
  }
  std::atomic<Word>& bits(const Object* object) { return bitmap_[offset(object) / kBitsPerWord]; }
  Word bit(const Object* object) const { return Word{1} << (offset(object) % kBitsPerWord); }
  std::span<std::atomic<Word>> bitmap_of(const Region& region) {
    const std::size_t words = region_words() / kBitsPerWord;
    return std::span(bitmap_).subspan(index(region) * words, words);
  }

  const SpaceConfig config_;
  const int region_shift_;
  const std::unique_ptr<Word[]> memory_;
  std::vector<std::atomic<Word>> bitmap_;
  std::vector<Region> regions_;

  mutable std::mutex mutex_;
  std::vector<Region*> free_;
  Lab current_;  // What is left of the region that buffers are being cut from.
};

}  // namespace reference_heap
