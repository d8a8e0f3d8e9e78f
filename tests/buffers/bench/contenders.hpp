#pragma once

#include <concurrentqueue/concurrentqueue.h>
#include <array>
#include <boost/lockfree/stack.hpp>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include <fencepost/buffers/buffer_cache.hpp>
#include <fencepost/buffers/retire_list.hpp>

#include "tests/buffers/bench/c_stacks.h"

// A free list and a retire list from each library, behind one interface. Each is used in its fastest way that is safe
// for any number of threads: tokens where it has them, and its take-all or bulk operation on the retire list.
namespace fencepost::testing::bench {

inline constexpr std::size_t kPoolSize = 8192;  // More than any workload has in flight.

class Ours {
 public:
  static constexpr const char* kName = "fencepost";
  Ours() { free_.reserve(kPoolSize); }

  class Thread {
   public:
    explicit Thread(Ours& lists) : cache_(lists.free_), retired_(lists.retired_) {}
    auto allocate() { return cache_.allocate(); }
    void release(BufferHandle<std::uint64_t> buffer) { cache_.release(std::move(buffer)); }
    void retire(BufferHandle<std::uint64_t> buffer) { retired_.retire(std::move(buffer)); }
    template <class Visit>
    void take_all(Visit visit) {
      for (auto chain = retired_.take_all(); !chain.empty();) visit(chain.pop());
    }

   private:
    BufferCache<std::uint64_t> cache_;
    RetireList<std::uint64_t>& retired_;
  };

 private:
  FreeList<std::uint64_t> free_;
  RetireList<std::uint64_t> retired_;
};

// The size and alignment of ours, with room at its start for an intrusive list's link.
struct alignas(kBufferAlignment) PeerBuffer {
  void push(std::uint64_t entry) { entries[size++] = entry; }
  std::uint64_t pop() { return entries[--size]; }

  void* link = nullptr;
  std::size_t size = 0;
  std::array<std::uint64_t, kDefaultBufferCapacity> entries{};
};

template <class List>
class Peer {
 public:
  static constexpr const char* kName = List::kName;
  Peer() {
    typename List::User user(free_);
    for (PeerBuffer& buffer : buffers_) user.push(&buffer);
  }

  class Thread {
   public:
    explicit Thread(Peer& lists) : free_(lists.free_), retired_(lists.retired_) {}
    PeerBuffer* allocate() {
      void* buffer = nullptr;
      while (buffer == nullptr) buffer = free_.pop();  // A queue may say "empty" under contention.
      return static_cast<PeerBuffer*>(buffer);
    }
    void release(PeerBuffer* buffer) { free_.push(buffer); }
    void retire(PeerBuffer* buffer) { retired_.push(buffer); }
    template <class Visit>
    void take_all(Visit visit) {
      retired_.take_all([&](void* buffer) { visit(static_cast<PeerBuffer*>(buffer)); });
    }

   private:
    typename List::User free_;
    typename List::User retired_;
  };

 private:
  alignas(kBufferAlignment) List free_;
  alignas(kBufferAlignment) List retired_;
  alignas(kBufferAlignment) std::vector<PeerBuffer> buffers_{kPoolSize};
};

template <auto Init, auto Push, auto Pop, auto TakeAll>
struct CList {
  CList() { Init(stack.data()); }

  struct User {
    explicit User(CList& list) : stack(list.stack.data()) {}
    void push(void* buffer) const { Push(stack, buffer); }
    [[nodiscard]] void* pop() const { return Pop(stack); }
    template <class Visit>
    void take_all(Visit visit) const {
      for (void* next = TakeAll(stack); next != nullptr;) {
        void* const buffer = next;
        std::memcpy(&next, buffer, sizeof next);
        visit(buffer);
      }
    }
    void* stack;
  };

  alignas(64) std::array<std::byte, 64> stack{};
};

struct CkList : CList<ck_init, ck_push, ck_pop, ck_take_all> {
  static constexpr const char* kName = "ck_stack";
};

struct UrcuList : CList<urcu_init, urcu_push, urcu_pop, urcu_take_all> {
  static constexpr const char* kName = "liburcu lfstack";
};

struct BoostList {
  static constexpr const char* kName = "boost.lockfree";

  struct User {
    explicit User(BoostList& list) : stack(&list.stack) {}
    void push(void* buffer) const { stack->push(buffer); }
    [[nodiscard]] void* pop() const {
      void* buffer = nullptr;
      return stack->pop(buffer) ? buffer : nullptr;
    }
    template <class Visit>
    void take_all(Visit visit) const {
      stack->consume_all_atomic(visit);
    }
    boost::lockfree::stack<void*>* stack;
  };

  boost::lockfree::stack<void*> stack{kPoolSize};
};

struct MoodycamelList {
  static constexpr const char* kName = "moodycamel";

  struct User {
    explicit User(MoodycamelList& list) : queue(&list.queue), producer(list.queue), consumer(list.queue) {}
    void push(void* buffer) const { queue->enqueue(producer, buffer); }
    void* pop() {
      void* buffer = nullptr;
      return queue->try_dequeue(consumer, buffer) ? buffer : nullptr;
    }
    template <class Visit>
    void take_all(Visit visit) {
      const std::size_t count = queue->try_dequeue_bulk(consumer, taken.begin(), taken.size());
      for (std::size_t i = 0; i < count; ++i) visit(taken[i]);
    }
    moodycamel::ConcurrentQueue<void*>* queue;
    moodycamel::ProducerToken producer;
    moodycamel::ConsumerToken consumer;
    std::array<void*, 256> taken{};
  };

  moodycamel::ConcurrentQueue<void*> queue{2 * kPoolSize};
};

}  // namespace fencepost::testing::bench
