// The id table and its peers behind one interface. Each peer is given its cheapest way to do each job.
#pragma once

#include <tbb/concurrent_vector.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>
#include "models/oracles/method_ids/fixtures.hpp"

namespace fencepost::method_ids_test {

using Class = std::span<Method* const>;

struct Ours {
  explicit Ours(std::size_t /*ids*/) {}
  MethodId add(Method* method) { return loader.add(method); }
  void add_all(Class methods, std::span<MethodId> ids) { loader.add_all(methods, ids); }
  [[nodiscard]] Method* resolve(MethodId id) const { return table.resolve(id); }
  [[nodiscard]] bool contains(MethodId id) const { return table.contains(id); }

  MethodIdTable<Method> table;
  LoaderIds<Method> loader{table};
};

// HotSpot's design up to JDK 25: an id is a slot's address, in a locked list of blocks of 8 or of a class's size.
// Unlike HotSpot, it takes the lock once for a whole class.
class BlockList {
 public:
  static constexpr const char* kName = "locked block list";

  explicit BlockList(std::size_t /*ids*/) {}
  BlockList(const BlockList&) = delete;
  BlockList& operator=(const BlockList&) = delete;
  ~BlockList() {
    while (head_.next != nullptr) {
      head_.next = std::move(head_.next->next);
    }
  }

  // `coming` counts this id and those of its class that will follow it.
  MethodId add(Method* method, std::size_t coming = 1) {
    const std::scoped_lock lock(mutex_);
    return append(method, coming);
  }
  void add_all(Class methods, std::span<MethodId> ids) {
    const std::scoped_lock lock(mutex_);
    for (std::size_t i = 0; i < methods.size(); ++i) {
      ids[i] = append(methods[i], methods.size() - i);
    }
  }
  [[nodiscard]] static Method* resolve(MethodId id) {
    return reinterpret_cast<const Slot*>(bits_of(id))->load(std::memory_order_acquire);
  }
  [[nodiscard]] bool contains(MethodId id) const {
    for (const Block* block = &head_; block != nullptr; block = block->next.get()) {
      if (bits_of(id) - reinterpret_cast<std::uintptr_t>(block->slots.data()) < block->slots.size() * sizeof(Slot)) {
        return true;
      }
    }
    return false;
  }

 private:
  using Slot = std::atomic<Method*>;
  struct Block {
    explicit Block(std::size_t size) : slots(std::max<std::size_t>(size, 8)) {}
    std::vector<Slot> slots;
    std::size_t used = 0;
    std::unique_ptr<Block> next;
  };

  MethodId append(Method* method, std::size_t coming) {
    if (last_->used == last_->slots.size()) {
      last_->next = std::make_unique<Block>(coming);
      last_ = last_->next.get();
    }
    Slot& slot = last_->slots[last_->used++];
    slot.store(method, std::memory_order_release);
    return MethodId{reinterpret_cast<std::uintptr_t>(&slot)};
  }

  std::mutex mutex_;
  Block head_{8};
  Block* last_ = &head_;
};

// As HotSpot does it: one block for a class, but the lock is taken for each id.
struct BlockListLockingEach : BlockList {
  static constexpr const char* kName = "locked block list, a lock an id";

  using BlockList::BlockList;
  void add_all(Class methods, std::span<MethodId> ids) {
    for (std::size_t i = 0; i < methods.size(); ++i) {
      ids[i] = add(methods[i], methods.size() - i);
    }
  }
};

// An id is an index. Nothing is checked, and nothing can be removed.
class TbbVector {
 public:
  static constexpr const char* kName = "tbb::concurrent_vector";

  explicit TbbVector(std::size_t /*ids*/) {}
  MethodId add(Method* method) { return id_at(slots_.push_back(method)); }
  void add_all(Class methods, std::span<MethodId> ids) {
    std::uint64_t next = bits_of(id_at(slots_.grow_by(methods.begin(), methods.end())));
    for (MethodId& id : ids) {
      id = MethodId{next++};
    }
  }
  [[nodiscard]] Method* resolve(MethodId id) const { return slots_[bits_of(id)]; }
  [[nodiscard]] bool contains(MethodId id) const { return bits_of(id) < slots_.size() && resolve(id) != nullptr; }

 private:
  using Slots = tbb::concurrent_vector<Method*, std::allocator<Method*>>;
  MethodId id_at(const Slots::iterator& slot) { return MethodId{static_cast<std::uint64_t>(slot - slots_.begin())}; }

  Slots slots_;
};

// JDK 26's design: an id is a serial number in a chained hash table. Inserts are a CAS on a bucket. A reader takes no
// lock, but announces itself with a fenced store, which is what lets entries be removed. This one starts at its
// final size, so it never pays to grow.
class HashMap {
 public:
  static constexpr const char* kName = "concurrent hash map";

  explicit HashMap(std::size_t ids) : buckets_(std::bit_ceil(ids)) {}
  HashMap(const HashMap&) = delete;
  HashMap& operator=(const HashMap&) = delete;
  ~HashMap() {
    for (auto& bucket : buckets_) {
      for (const Node* node = bucket.load(); node != nullptr;) {
        delete std::exchange(node, node->next);
      }
    }
  }

  MethodId add(Method* method) { return insert(serial_.fetch_add(1, std::memory_order_relaxed), method); }
  void add_all(Class methods, std::span<MethodId> ids) {
    const std::uint64_t first = serial_.fetch_add(methods.size(), std::memory_order_relaxed);
    for (std::size_t i = 0; i < methods.size(); ++i) {
      ids[i] = insert(first + i, methods[i]);
    }
  }
  [[nodiscard]] Method* resolve(MethodId id) const {
    static thread_local std::atomic<bool> reading{false};
    reading.store(true, std::memory_order_seq_cst);
    const Node* node = buckets_[bits_of(id) & (buckets_.size() - 1)].load(std::memory_order_acquire);
    while (node != nullptr && node->serial != bits_of(id)) {
      node = node->next;
    }
    Method* method = node != nullptr ? node->method : nullptr;
    reading.store(false, std::memory_order_release);
    return method;
  }
  [[nodiscard]] bool contains(MethodId id) const { return resolve(id) != nullptr; }

 private:
  struct Node {
    std::uint64_t serial;
    Method* method;
    Node* next;
  };

  MethodId insert(std::uint64_t serial, Method* method) {
    auto& bucket = buckets_[serial & (buckets_.size() - 1)];
    auto* node = new Node{serial, method, nullptr};
    while (!bucket.compare_exchange_weak(node->next, node, std::memory_order_release, std::memory_order_relaxed)) {
    }
    return MethodId{serial};
  }

  std::vector<std::atomic<Node*>> buckets_;
  alignas(64) std::atomic<std::uint64_t> serial_{1};
};

}  // namespace fencepost::method_ids_test
