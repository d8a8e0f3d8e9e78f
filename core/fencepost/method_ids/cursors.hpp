// The free run that all of a loader's threads take from. A loader has one cursor until two threads collide on it, and
// from then on several, each on a cache line of its own. A thread that collides again moves to the next.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <fencepost/method_ids/encoding.hpp>
#include <new>

namespace fencepost::method_ids_detail {

class Cursors {
 public:
  Cursors() = default;
  Cursors(const Cursors&) = delete;
  Cursors& operator=(const Cursors&) = delete;
  ~Cursors() { reset(); }

  // Up to `most` slots; none if this thread's cursor is empty.
  Run take(std::size_t most) noexcept {
    for (;;) {
      Cursor* cursor = &mine();
      Word seen = cursor->guess();
      if (unpacked(seen).empty()) [[unlikely]] {
        // What the first cursor held at the collision is still to be used.
        cursor = &first_;
        seen = cursor->guess();
        if (unpacked(seen).empty()) {
          return {};
        }
      }
      const Run taken = unpacked(seen).first(most);
      // Acquire: pairs with offer(), through the release sequence that these updates continue. ABA is harmless, as
      // the same bits mean that the same slots are free.
      if (cursor->bits.compare_exchange_strong(seen, seen + taken.length, std::memory_order_acquire,
                                               std::memory_order_relaxed)) [[likely]] {
        return taken;
      }
      spread();
    }
  }

  // Puts `run` in this thread's cursor, if that is empty.
  bool offer(Run run) noexcept {
    Cursor& cursor = mine();
    Word seen = cursor.guess();
    // Release: publishes the slots' generations and owner to take().
    return unpacked(seen).empty() &&
           cursor.bits.compare_exchange_strong(seen, packed(run), std::memory_order_release, std::memory_order_relaxed);
  }

  // Forgets every run. No other thread may be using the cursors.
  void reset() noexcept {
    first_.bits.store(0, std::memory_order_relaxed);
    if (const Stripes* stripes = load_stripes(); stripes != nullptr) {
      stripes_.store(nullptr, std::memory_order_relaxed);
      delete stripes;
    }
  }

 private:
  struct Cursor {
    // Relaxed: an update confirms it before any slot is used.
    [[nodiscard]] Word guess() const noexcept { return bits.load(std::memory_order_relaxed); }

    std::atomic<Word> bits{0};  // A packed run.
  };
  struct alignas(64) Stripe : Cursor {};
  using Stripes = std::array<Stripe, 8>;

  // Acquire: pairs with spread().
  [[nodiscard]] Stripes* load_stripes() const noexcept { return stripes_.load(std::memory_order_acquire); }

  Cursor& mine() noexcept {
    Stripes* stripes = load_stripes();
    return stripes == nullptr ? first_ : (*stripes)[stripe_ % stripes->size()];
  }

  // With no memory for stripes, threads go on sharing the first cursor.
  [[gnu::noinline]] void spread() noexcept {
    ++stripe_;
    Stripes* stripes = load_stripes();
    if (stripes == nullptr) {
      auto* made = new (std::nothrow) Stripes;
      // Release: publishes the empty stripes to load_stripes().
      if (!stripes_.compare_exchange_strong(stripes, made, std::memory_order_release, std::memory_order_relaxed)) {
        delete made;
      }
    }
  }

  // Only a preference: any thread may use any stripe.
  static constinit inline thread_local unsigned stripe_ = 0;

  Cursor first_;
  std::atomic<Stripes*> stripes_{nullptr};
};

}  // namespace fencepost::method_ids_detail
