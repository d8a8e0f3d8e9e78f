// Finds data races and uses of freed memory in the execution that is running.
//
// Each eight-byte word has a list of the accesses that no later one stands for. An access's epoch is the number of
// events that its thread had performed, so it happens before another thread's once that has seen the next event.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "models/checker/engine/view.hpp"
#include "models/checker/runtime/execution/globals_backup.hpp"

namespace fencepost::checker {

enum class AccessType : std::uint8_t {
  kRead,
  kWrite,
  kAtomicRead,
  kAtomicWrite,
  kWideRead,  ///< Half of a 16-byte atomic.
  kWideWrite,
  kFree,   ///< Also marks the bytes between blocks.
  kEnded,  ///< The end of a stack variable.
};

constexpr bool is_write(AccessType type) {
  return (static_cast<unsigned>(type) & 1U) != 0 || type == AccessType::kFree;
}
constexpr bool is_atomic(AccessType type) { return type >= AccessType::kAtomicRead && type < AccessType::kFree; }
constexpr bool is_wide(AccessType type) { return type == AccessType::kWideRead || type == AccessType::kWideWrite; }

/// The bytes that an access within one word covers, as a mask.
constexpr std::uint8_t bytes_of_word(Address address, std::size_t size) {
  return static_cast<std::uint8_t>(((1U << size) - 1U) << address % 8);
}

struct Accessor {
  const View* happens_before;
  std::uint16_t epoch;
  ThreadId thread;
};

class Shadow {
 public:
  struct Record {
    std::uint32_t next;
    std::uint16_t epoch;
    std::uint8_t bytes;
    ThreadId thread;
    AccessType type;
    std::uint8_t uninitialised = 0;  ///< Those of a write's bytes that it left with their fill.
    bool is_gap = false;             ///< A kEnded that marks the bytes after a variable or a global.

    [[nodiscard]] bool happens_before(const Accessor& other) const {
      return thread == other.thread || epoch < (*other.happens_before)[thread];
    }
  };

  explicit Shadow(GlobalsBackup& globals) : globals_(globals) {}

  /// Records an access to the given bytes of a word. Returns an earlier one that it clashes with, if any: a race, a
  /// freed byte, or an atomic access of another size.
  const Record* access(Address word, std::uint8_t bytes, AccessType type, const Accessor& by, bool sizes_may_differ);

  /// Makes a word's bytes as if they had never been accessed.
  void forget(Address word, std::uint8_t bytes) {
    std::uint32_t* const head = cell(word, false);
    for (std::uint32_t id = *head; id >= first_id_; id = record(id).next) {
      if ((record(id).bytes & bytes) != 0) change(id).bytes &= static_cast<std::uint8_t>(~bytes);
    }
  }
  /// As `forget`, and the word is untouched again.
  void renew(Address word) {
    std::uint32_t* const head = cell(word, false);
    if (*head < remembered_below_) remember(head, *head);
    *head = 0;
  }
  /// Says that the latest plain write of these bytes has given them no value.
  void leave_uninitialised(Address word, std::uint8_t bytes) {
    for (std::uint32_t id = bytes != 0 ? *cell(word, false) : 0; id >= first_id_; id = record(id).next) {
      if (record(id).type == AccessType::kWrite && (record(id).bytes & bytes) != 0) change(id).uninitialised |= bytes;
    }
  }
  std::uint8_t uninitialised_bytes(Address word) {
    unsigned bytes = 0;
    unsigned written_atomically = 0;
    for (std::uint32_t id = *cell(word, false); id >= first_id_; id = record(id).next) {
      bytes |= record(id).bytes & record(id).uninitialised;
      if (is_atomic(record(id).type) && is_write(record(id).type)) written_atomically |= record(id).bytes;
    }
    return static_cast<std::uint8_t>(bytes & ~written_atomically);
  }
  /// The bytes must have been forgotten.
  void add_gap(Address word, std::uint8_t bytes, const Accessor& by) {
    Record& added = add_before(*cell(word, false));
    added = {added.next, by.epoch, bytes, by.thread, AccessType::kEnded, 0, true};
  }
  bool is_gap(Address byte) {
    for (std::uint32_t id = *cell(byte & ~Address{7}, false); id >= first_id_; id = record(id).next) {
      if (record(id).is_gap && (record(id).bytes & bytes_of_word(byte, 1)) != 0) return true;
    }
    return false;
  }
  /// Whether the word has had no access in this execution.
  bool is_untouched(Address word) { return *cell(word, false) < first_id_; }
  /// For a write that will be reported only after it is made, when it is too late to save the old value.
  void may_write(Address word) { cell(word, true); }

  /// Changes from here on can be taken back, until the next call.
  void begin_tentative(bool tentative) {
    if (!can_go_back()) undo_.clear();
    tentative_from_ = undo_.size();
    remembered_below_ = tentative ? kAllIds : saved_below_;
  }
  void take_back() {
    undo_to(tentative_from_);
    remembered_below_ = saved_below_;
  }

  /// A saved state is only a place in the log of changes. It is lost if that grows too long.
  template <class Archive>
  void transfer(Archive& archive) {
    if constexpr (Archive::kResets) return clear();
    std::size_t changes = undo_.size();
    archive.values(changes, used_);
    if (Archive::kLoads) undo_to(changes);
    remembered_below_ = saved_below_ = first_id_ + used_;
  }
  [[nodiscard]] bool can_go_back() const { return saved_below_ != 0; }

 private:
  static constexpr Address kPageSize = 4096;
  static constexpr std::uint32_t kAllIds = ~std::uint32_t{0};
  struct Page {
    std::array<std::uint32_t, kPageSize / 8> cells{};
    bool foreign = false;
  };
  struct Cached {
    Address number = ~Address{0};
    Page* page = nullptr;
  };
  struct Undo {
    std::uint32_t* cell;  // Or null, for a record.
    std::uint32_t id;
    Record record;
  };

  [[gnu::always_inline]] std::uint32_t* cell(Address word, bool writes) {
    const Address number = word / kPageSize;
    Cached& cached = cache_[(number + (number >> 18U) * 37 + (number >> 11U)) % cache_.size()];
    if (cached.number != number) cached = {number, &find_page(number)};
    if (cached.page->foreign && writes) globals_.save_word(word);
    return &cached.page->cells[word % kPageSize / 8];
  }
  Page& find_page(Address number);
  void clear();

  // Ids keep growing from one execution to the next, so that those below `first_id_` need no clearing.
  Record& record(std::uint32_t id) { return records_[id - first_id_]; }
  Record& change(std::uint32_t id) {
    if (id < remembered_below_) remember(nullptr, id);
    return record(id);
  }
  [[gnu::always_inline]] Record& add_before(std::uint32_t& head) {
    if (head < remembered_below_) remember(&head, head);
    if (used_ == capacity_) grow();
    Record& added = records_[used_];
    added.next = std::exchange(head, first_id_ + used_++);
    return added;
  }
  // For a plain write of a whole word, which leaves its list one record long.
  [[gnu::always_inline]] const Record* overwrite(std::uint32_t& head, AccessType type, const Accessor& by) {
    for (std::uint32_t id = head; id >= first_id_; id = record(id).next) {
      const Record& old = record(id);
      if (old.bytes != 0 && (old.type >= AccessType::kFree || !old.happens_before(by))) return &old;
    }
    // While every change is logged, a new record for each write would use up memory.
    const bool is_reused = head >= first_id_ && (head >= remembered_below_ || remembered_below_ == kAllIds);
    Record& only = is_reused ? change(head) : add_before(head);
    only = {0, by.epoch, UINT8_MAX, by.thread, type};
    return nullptr;
  }
  [[gnu::always_inline]] void remember(std::uint32_t* head, std::uint32_t id) {
    constexpr std::size_t kMostChanges = 1U << 16U;
    if (undo_.size() >= kMostChanges && remembered_below_ != kAllIds) remembered_below_ = saved_below_ = 0;
    Undo& undo = undo_.emplace_back();
    undo.cell = head;
    undo.id = id;
    if (head == nullptr) undo.record = record(id);
  }
  void undo_to(std::size_t size);
  void grow();

  GlobalsBackup& globals_;
  std::array<Cached, 1024> cache_;
  std::unordered_map<Address, std::unique_ptr<Page>> pages_;
  std::vector<Record> records_;
  std::uint32_t used_ = 0;
  std::uint32_t capacity_ = 0;
  std::uint32_t first_id_ = 1;
  std::uint32_t saved_below_ = 0;       // The first id that is newer than the latest saved state, if there is one.
  std::uint32_t remembered_below_ = 0;  // Changes to the records with lower ids are logged.
  std::size_t tentative_from_ = 0;
  std::vector<Undo> undo_;
};

[[gnu::always_inline]] inline const Shadow::Record* Shadow::access(Address word, std::uint8_t bytes, AccessType type,
                                                                   const Accessor& by, bool sizes_may_differ) {
  std::uint32_t* const head = cell(word, is_write(type));
  const bool replaces_all = is_write(type) && !is_atomic(type);
  if (replaces_all && bytes == UINT8_MAX) return overwrite(*head, type, by);
  std::uint32_t spare = 0;
  std::uint32_t changed = 0;
  for (std::uint32_t id = *head; id >= first_id_; id = record(id).next) {
    const Record& old = record(id);
    if ((old.bytes & bytes) == 0) {
      if (old.bytes == 0) spare = id;
      continue;
    }
    if (old.type >= AccessType::kFree) return &old;
    const bool own = old.thread == by.thread;
    const bool ordered = old.happens_before(by);
    if (is_atomic(type) && is_atomic(old.type)) {
      if (!sizes_may_differ && (old.bytes != bytes || is_wide(old.type) != is_wide(type))) return &old;
    } else if (!ordered && (is_write(type) || is_write(old.type))) {
      return &old;
    }
    const bool same = own && old.type == type;
    // Whatever could clash with a repeat has already met the original.
    if (same && old.epoch == by.epoch && (bytes & ~old.bytes) == 0 && spare == 0 && !replaces_all) return nullptr;
    // The new access stands for an earlier one if all that could race with that would also race with it.
    if (!ordered || (is_write(old.type) && !is_write(type)) || (is_atomic(type) && !is_atomic(old.type))) continue;
    // An atomic access is kept until the next plain write all the same, to show its size.
    if (is_atomic(old.type) && !is_atomic(type) && !replaces_all) continue;
    change(changed = id).bytes &= static_cast<std::uint8_t>(~bytes);
    if (old.bytes == 0) spare = id;
  }
  Record& added = spare == 0 ? add_before(*head) : spare == changed ? record(spare) : change(spare);
  added.epoch = by.epoch;
  added.bytes = bytes;
  added.thread = by.thread;
  added.type = type;
  added.uninitialised = 0;
  added.is_gap = false;
  return nullptr;
}

}  // namespace fencepost::checker
