// The id table: what any thread may do with any id. Ids are made and destroyed through LoaderIds (loader_ids.hpp).
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <fencepost/method_ids/block_pool.hpp>
#include <span>
#include <stdexcept>

namespace fencepost {

template <typename Method, MethodIdSizes kSizes>
class LoaderIds;

// Maps ids to methods, which it never reads or owns. It must outlive its loaders.
template <typename Method, MethodIdSizes kSizes = MethodIdSizes{}>
class MethodIdTable {
 public:
  // The method that `id` names, or null if it is stale or was never handed out. Wait-free and async-signal-safe.
  // It does not keep the method alive: see docs/method-ids.md.
  [[nodiscard]] Method* resolve(MethodId id) const noexcept { return look_up(id).method; }

  // Whether `id` is live. Wait-free and async-signal-safe.
  [[nodiscard]] bool contains(MethodId id) const noexcept { return resolve(id) != nullptr; }

  // Redefinition: moves a live id to `method`, a method of the same loader, and returns the one that it named.
  // Returns null, and changes nothing, if the id is not live. Lock-free.
  Method* replace(MethodId id, Method* method) {
    check_addresses({&method, 1});
    const Word word =
        method_ids_detail::live_word(reinterpret_cast<std::uintptr_t>(method), method_ids_detail::generation_of(id));
    for (;;) {
      Entry entry = look_up(id);
      // Release: publishes the new method to look_up().
      if (entry.method == nullptr ||
          entry.slot->compare_exchange_strong(entry.word, word, std::memory_order_release, std::memory_order_relaxed)) {
        return entry.method;
      }
    }
  }

  // The table's memory, its own size included. It never falls.
  [[nodiscard]] std::size_t bytes() const noexcept { return sizeof(*this) + pool_.store().allocated_bytes(); }

 private:
  friend class LoaderIds<Method, kSizes>;
  using Word = method_ids_detail::Word;

  struct Entry {
    method_ids_detail::Slot* slot = nullptr;
    Word word = 0;
    Method* method = nullptr;
  };

  [[nodiscard]] Entry look_up(MethodId id) const noexcept {
    if (!method_ids_detail::SlotStore<kSizes>::in_range(id)) [[unlikely]] {
      return {};
    }
    method_ids_detail::Slot& slot = pool_.store().find(id);
    // Acquire: pairs with LoaderIds::publish() and replace(), so that the caller sees the method's fields.
    const Word word = slot.load(std::memory_order_acquire);
    return {&slot, word, reinterpret_cast<Method*>(method_ids_detail::address_named(word, id))};
  }

  static void check_addresses(std::span<Method* const> methods) {
    Word misfit = 0;
#pragma GCC unroll 4
    for (Method* method : methods) {
      misfit |= method_ids_detail::misfit_bits(reinterpret_cast<std::uintptr_t>(method));
    }
    if (misfit != 0) [[unlikely]] {
      refuse_address();
    }
  }

  [[noreturn]] static void refuse_address() {
    throw std::invalid_argument("a method's address must be non-null, a multiple of 8 and below 2^48");
  }

  method_ids_detail::BlockPool<kSizes> pool_;
};

}  // namespace fencepost
