#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <fencepost/buffers/buffer_cache.hpp>
#include <fencepost/buffers/buffer_writer.hpp>
#include <fencepost/buffers/on_stack_marking.hpp>
#include <fencepost/sync/safepoint.hpp>

#include "models/oracles/support/allocations.hpp"

// Operations on the buffer lists, a plain model of them, and the real lists checked against it. RapidCheck and
// libFuzzer each choose sequences of these. Every operation is legal in every state.
namespace fencepost::testing::buffers {

inline constexpr std::size_t kCapacity = 3;
inline constexpr std::size_t kObjects = 8;
inline constexpr std::size_t kThreads = 2;  // Played by one: each has a cache and a writer.

enum class Kind : std::uint8_t { kAllocate, kFill, kRelease, kRetire, kWrite, kFlush, kTakeAll, kTrim, kMark };
inline constexpr std::array kKindNames{"allocate", "fill",     "release", "retire", "write",
                                       "flush",    "take_all", "trim",    "mark"};

struct Operation {
  Kind kind;
  std::uint8_t who;     // Picks a thread.
  std::uint8_t what;    // Picks a buffer, an object, a count or a set of objects.
  std::uint8_t memory;  // Below 4, only so many allocations succeed at the first try.

  static Operation from(const std::array<std::uint8_t, 4>& bytes) {
    return {static_cast<Kind>(bytes[0] % kKindNames.size()), bytes[1], bytes[2],
            static_cast<std::uint8_t>(bytes[3] % 8)};
  }
  [[nodiscard]] std::size_t thread() const { return who % kThreads; }
  [[nodiscard]] bool cached() const { return (who & 4) == 0; }
  [[nodiscard]] std::size_t object() const { return what % kObjects; }
  [[nodiscard]] std::size_t count() const { return what % 6; }
};

using Entries = std::vector<std::size_t>;

struct Model {
  std::vector<Entries> held;
  std::vector<Entries> retired;
  std::array<Entries, kThreads> written;

  void apply(const Operation& op) {
    const auto pick = held.begin() + static_cast<std::ptrdiff_t>(held.empty() ? 0 : op.what % held.size());
    switch (op.kind) {
      case Kind::kAllocate:
        held.resize(held.size() + op.count());
        break;
      case Kind::kFill:
        if (pick != held.end() && pick->size() < kCapacity) pick->push_back(op.object());
        break;
      case Kind::kRelease:
        held.resize(held.size() - std::min(held.size(), op.count()));
        break;
      case Kind::kRetire:
        if (pick == held.end()) break;
        retired.push_back(*pick);
        held.erase(pick);
        break;
      case Kind::kWrite:
        written[op.thread()].push_back(op.object());
        if (written[op.thread()].size() == kCapacity) flush(op.thread());
        break;
      case Kind::kFlush:
        flush(op.thread());
        break;
      case Kind::kTakeAll:
        retired.clear();
        break;
      case Kind::kTrim:
        for (std::size_t thread = 0; thread < kThreads; ++thread) flush(thread);
        break;
      case Kind::kMark:
        break;
    }
  }

  void flush(std::size_t thread) {
    if (!written[thread].empty()) retired.push_back(std::exchange(written[thread], {}));
  }
};

// Throws std::logic_error where the lists and the model differ.
class System {
 public:
  System() { restart_threads(); }

  // Runs the operation, and moves the model on with it.
  void run(const Operation& op, Model& model) {
    const Model before = model;
    model.apply(op);
    const auto pick = held_.begin() + static_cast<std::ptrdiff_t>(held_.empty() ? 0 : op.what % held_.size());
    switch (op.kind) {
      case Kind::kAllocate:
        for (std::size_t i = 0; i < op.count(); ++i) held_.push_back(allocate(op));
        break;
      case Kind::kFill:
        if (pick != held_.end() && !(*pick)->full()) (*pick)->push(&objects_[op.object()]);
        break;
      case Kind::kRelease:
        for (; held_.size() > model.held.size(); held_.pop_back()) release(op, std::move(held_.back()));
        break;
      case Kind::kRetire:
        if (pick == held_.end()) break;
        retired_.retire(std::move(*pick));
        held_.erase(pick);
        break;
      case Kind::kWrite:
        retrying(op, [&] { writers_[op.thread()]->push(&objects_[op.object()]); });
        break;
      case Kind::kFlush:
        writers_[op.thread()]->flush();
        caches_[op.thread()]->flush();
        break;
      case Kind::kTakeAll:
        take_all(op, before.retired);
        break;
      case Kind::kTrim:
        trim(op.count(), model.held.size() + model.retired.size());
        break;
      case Kind::kMark:
        mark(op);
        break;
    }
    compare(model);
  }

  [[nodiscard]] std::size_t refusals() const { return refusals_; }

 private:
  struct Object : OnStackMark {};
  using Handle = BufferHandle<Object*, kCapacity>;
  using Marking = OnStackMarking<Object, kCapacity>;

  static void require(bool holds, const char* promise) {
    if (!holds) throw std::logic_error(std::string("broken: ") + promise);
  }

  template <class Step>
  bool short_of_memory(const Operation& op, Step step) {
    try {
      const FailingAllocations failing(op.memory < 4 ? op.memory : 1000);
      step();
      return false;
    } catch (const std::bad_alloc&) {
      ++refusals_;
      return true;
    }
  }

  // A refused step must have changed nothing, so doing it again gives what the model has.
  template <class Step>
  void retrying(const Operation& op, Step step) {
    if (short_of_memory(op, step)) step();
  }

  Handle allocate(const Operation& op) {
    Handle handle;
    retrying(op, [&] { handle = op.cached() ? caches_[op.thread()]->allocate() : free_.allocate(); });
    return handle;
  }

  void release(const Operation& op, Handle handle) {
    if (op.cached()) caches_[op.thread()]->release(std::move(handle));
  }

  void take_all(const Operation& op, std::vector<Entries> expected) {
    auto chain = retired_.take_all();
    for (; !expected.empty(); expected.pop_back()) {
      Handle handle = chain.pop();
      require(handle != nullptr && entries_of(handle) == expected.back(), "retired entries are taken unchanged");
      release(op, std::move(handle));
    }
    require(chain.empty(), "nothing is taken twice");
  }

  void trim(std::size_t keep, std::size_t in_use) {
    restart_threads();
    const std::size_t free = free_.buffer_count() - in_use;
    require(free_.trim(keep) == free - std::min(free, keep), "trim frees every free buffer but those kept");
    require(free_.buffer_count() == in_use + std::min(free, keep), "trim counts what is left");
  }

  // Two workers mark, turn about, the objects in the bits of `who` and of `what`.
  void mark(const Operation& op) {
    Safepoint().run([&](const AtSafepoint& proof) {
      Marking marking(proof, free_);
      unsigned won = 0;
      const bool refused = short_of_memory(op, [&] {
        std::array markers{Marking::Marker(marking), Marking::Marker(marking)};
        for (unsigned step = 0; step < 2 * kObjects; ++step) {
          const unsigned bit = 1U << step / 2;
          const bool reaches = ((step % 2 == 0 ? op.who : op.what) & bit) != 0;
          if (reaches && markers[step % 2].mark(objects_[step / 2])) won += bit;
        }
      });
      require(marking.complete() != refused, "a marking is complete unless it was refused memory");
      require(refused || won == (op.who | op.what), "each object reached is won once");
      for (unsigned i = 0; i < kObjects; ++i) {
        require(objects_[i].on_stack() == ((won >> i & 1) != 0), "exactly the objects won are marked");
        require(marking.in_use(objects_[i]) == (refused || objects_[i].on_stack()), "in doubt, all is in use");
      }
    });
    require(std::ranges::none_of(objects_, &Object::on_stack), "no mark outlives the scope");
  }

  void compare(const Model& model) const {
    std::set<const void*> distinct;
    for (std::size_t i = 0; i < held_.size(); ++i) {
      require(distinct.insert(held_[i].get()).second, "a buffer has one owner");
      require(entries_of(held_[i]) == model.held.at(i), "a buffer holds what its owner put there");
    }
    require(retired_.empty() == model.retired.empty(), "a buffer is retired when full or flushed");
  }

  [[nodiscard]] Entries entries_of(const Handle& handle) const {
    Entries entries;
    for (const Object* object : *handle) entries.push_back(static_cast<std::size_t>(object - objects_.data()));
    return entries;
  }

  void restart_threads() {
    for (std::size_t thread = 0; thread < kThreads; ++thread) {
      caches_[thread].emplace(free_, thread + 2);
      writers_[thread].emplace(free_, retired_);
    }
  }

  FreeList<Object*, kCapacity> free_;
  RetireList<Object*, kCapacity> retired_;
  std::array<std::optional<BufferCache<Object*, kCapacity>>, kThreads> caches_;
  std::array<std::optional<BufferWriter<Object*, kCapacity>>, kThreads> writers_;
  std::vector<Handle> held_;
  std::size_t refusals_ = 0;
  std::array<Object, kObjects> objects_;
};

}  // namespace fencepost::testing::buffers
