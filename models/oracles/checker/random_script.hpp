// Makes a script from a string of random bytes. Smaller bytes make a simpler script, so shrinking them shrinks it.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>

#include "models/oracles/checker/script.hpp"

namespace fencepost::testing::checker {

inline constexpr std::size_t kScriptBytes = 160;

class ScriptMaker {
 public:
  /// `native` adds what only the runtime has to deal with: plain accesses, loops that store, and futexes.
  ScriptMaker(std::span<const std::uint8_t> bytes, bool native) : bytes_(bytes), native_(native) {}

  Script make() {
    script_.model = pick({Model::kRc11, Model::kRc11, Model::kRc11, Model::kCpp20, Model::kX86, Model::kSc});
    theme_ = native_ ? pick({kLoops, kLoops, kLoops, kLocks, kWaits, kEverything, kFutexes})
                     : pick({kAtomics, kAtomics, kLocks, kLoops, kLoops, kWaits, kEverything});
    mostly_ = pick({Order::kRelaxed, Order::kAcqRel, Order::kSeqCst});
    variables_ = pick({2, 1, 2, 2, 3});
    plain_rarity_ = native_ ? pick({0, 3, 5}) : 0;
    const int threads = pick({2, 2, 3, 3, 3, 4});
    for (int thread = 0; thread < threads; ++thread) {
      routine_ = &script_.threads.emplace_back();
      const int phrases = 1 + roll(theme_ == kAtomics ? 7 - threads : 5 - threads);
      for (int i = 0; i < phrases; ++i) phrase();
    }
    return script_;
  }

 private:
  enum Theme : std::uint8_t { kAtomics, kLocks, kLoops, kWaits, kEverything, kFutexes };

  int roll(int sides) { return used_ < bytes_.size() ? bytes_[used_++] % sides : 0; }
  bool one_in(int n) { return n != 0 && roll(n) == n - 1; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[roll(static_cast<int>(choices.size()))];
  }

  Place variable() { return static_cast<Place>(roll(variables_)); }
  Order order(bool reads, bool writes) {
    const Order any = one_in(2) ? static_cast<Order>(roll(5)) : mostly_;
    if (any == Order::kRelaxed || any == Order::kSeqCst || (reads && writes)) return any;
    return reads ? Order::kAcquire : Order::kRelease;
  }

  [[nodiscard]] std::size_t here() const { return routine_->code.size(); }
  Instruction& emit(const Instruction& instruction) { return routine_->code.emplace_back(instruction); }
  std::size_t emit_with_result(Instruction instruction) {
    instruction.result = routine_->registers;
    routine_->registers += instruction.may_fail() ? 2U : 1U;
    return emit(instruction).result;
  }

  std::size_t load(Place place) { return emit_with_result({Code::kLoad, place, order(true, false)}); }
  void store(Place place, int value) { emit({Code::kStore, place, order(false, true)}).value = value; }
  std::size_t plain_load(Place place) { return emit_with_result({.code = Code::kLoad, .place = place, .plain = true}); }
  void plain_store(Place place) { emit({.code = Code::kStore, .place = place, .plain = true, .value = 1 + roll(2)}); }
  void fence() {
    emit({.code = Code::kFence,
          .order = pick({Order::kSeqCst, Order::kAcquire, Order::kRelease, Order::kAcqRel, Order::kSeqCst})});
  }
  void lock(Place mutex) { emit({Code::kLock, mutex, Order::kAcquire}); }
  void unlock(Place mutex) { emit({Code::kUnlock, mutex, Order::kRelease}); }
  std::size_t update(Code code, Place place, int value) {
    return emit_with_result({.code = code, .place = place, .order = order(true, true), .value = value});
  }
  Instruction cas(Place place) {
    Instruction made{.code = Code::kCas, .place = place, .order = order(true, true), .weak = one_in(2)};
    made.failure = order(true, false);
    // GCC strengthens a success order that is weaker than the failure order.
    if (made.failure == Order::kSeqCst && made.order != Order::kSeqCst) made.failure = Order::kAcquire;
    if (made.failure == Order::kAcquire && !acquires(made.order)) made.failure = Order::kRelaxed;
    made.value = 1 + roll(2);
    return made;
  }

  /// Runs `body` unless the register does, or does not, hold the value.
  template <class Body>
  void unless(std::size_t input, bool if_equal, int value, Body body) {
    const std::size_t jump = here();
    emit({.code = Code::kSkip, .input = input, .value = value, .if_equal = if_equal});
    body();
    routine_->code[jump].target = here();
  }

  /// Repeats `attempt` until the register that it returns does, or does not, hold the value.
  template <class Attempt, class Otherwise>
  void until(bool equal, int value, Attempt attempt, Otherwise otherwise) {
    // What a failed round read may live on into the outcome.
    const Instruction retry{
        .code = Code::kRetry, .target = here(), .first_cleared = one_in(4) ? kRegisters : routine_->registers};
    unless(attempt(), equal, value, [&] {
      otherwise();
      emit(retry);
    });
    routine_->code[retry.target].opens_round = script_.has_loops = true;
  }

  void plain_access() {
    const Place place = one_in(6) ? variable() : kData;
    one_in(2) ? plain_store(place) : void(plain_load(place));
  }

  void access() {
    if (one_in(plain_rarity_)) return plain_access();
    const Place place = variable();
    switch (roll(theme_ == kAtomics ? 11 : 9)) {
      case 0:
      case 9:
      case 10:
        return void(load(place));
      case 1:
      case 2:
      case 3:
        return store(place, pick({1, 1, 2, 2, 0}));
      case 4:
        return void(update(Code::kAdd, place, pick({1, 1, 0})));
      case 5:
        return void(update(Code::kExchange, place, pick({1, 2, 0})));
      case 6: {
        Instruction attempt = cas(place);
        attempt.expected = roll(2);
        return void(emit_with_result(attempt));
      }
      case 7:
        return void(load(place));
      default:
        return fence();
    }
  }

  /// Something more for a loop to do in each round.
  void extra() {
    if (one_in(plain_rarity_)) return plain_access();
    const int choice = roll(native_ ? 10 : 9);
    if (choice == 6 || choice == 7) load(variable());
    if (choice == 8) fence();
    if (choice == 9) store(variable(), 1);
    script_.may_never_settle |= choice == 9;
  }

  template <class Attempt>
  void spin(bool equal, int value, Attempt attempt) {
    const auto with_extra = [&] {
      extra();
      return attempt();
    };
    until(equal, value, with_extra, [&] { extra(); });
  }

  // old = load; while (!cas(old, old + n)) {}
  void retry_with_failed_value(Place place) {
    const std::size_t old = load(place);
    const Order opening = routine_->code.back().order;
    const std::size_t head = here();
    ++routine_->registers;
    if (native_) extra();
    Instruction attempt = cas(place);
    attempt.result = attempt.input = old;
    attempt.supersedes = opening <= attempt.failure;
    emit(attempt);
    emit({.code = Code::kRetry, .input = old + 1, .target = head, .first_cleared = old + 1});
    routine_->code[head].opens_round = script_.has_loops = true;
  }

  // old = load; while (load(other) == 0) old = load;
  void retry_with_reload(Place place) {
    const std::size_t old = load(place);
    const std::size_t head = here();
    extra();
    unless(load(variable()), false, 0, [&] {
      emit({Code::kLoad, place, order(true, false)}).result = old;
      emit({.code = Code::kRetry, .target = head, .first_cleared = old + 1});
    });
    routine_->code[head].opens_round = script_.has_loops = true;
  }

  void loop() {
    const Place place = variable();
    switch (roll(native_ ? 10 : 8)) {
      case 8:
      case 9:
        return retry_with_reload(place);
      case 0:
      case 1:
        return spin(false, 0, [&] { return load(place); });
      case 2:
        return spin(false, 1, [&] { return load(place); });
      case 3:  // A spin lock.
        spin(false, 1, [&] { return one_in(2) ? update(Code::kExchange, place, 1) : take_by_cas(place); });
        access();
        return store(place, 0);
      case 4:
        return spin(true, 1, [&] { return take_by_cas(place) + 1; });
      case 5:  // do { old = load; } while (!cas(old, old + n));
        return spin(true, 1, [&] {
          const std::size_t old = load(place);
          extra();
          Instruction attempt = cas(place);
          attempt.input = old;
          return emit_with_result(attempt) + 1;
        });
      default:
        return retry_with_failed_value(place);
    }
  }

  std::size_t take_by_cas(Place place) {
    Instruction attempt = cas(place);
    attempt.value = 1;
    return emit_with_result(attempt);
  }

  // What a waiter waits for, and what satisfies it.
  std::size_t read_flag() { return plain_rarity_ != 0 ? plain_load(kData) : load(kX); }
  void raise_flag() { plain_rarity_ != 0 ? plain_store(kData) : store(kX, 1); }

  void locking() {
    const Place mutex = one_in(4) ? kOtherMutex : kMutex;
    const auto section = [&] {
      one_in(3) ? raise_flag() : access();
      if (!one_in(16)) unlock(mutex);
    };
    const auto try_lock = [&] { return emit_with_result({Code::kTryLock, mutex, Order::kAcquire}) + 1; };
    switch (roll(10)) {
      case 3:  // Nested locks, in either order.
        lock(mutex);
        lock(mutex == kMutex ? kOtherMutex : kMutex);
        section();
        return unlock(mutex == kMutex ? kOtherMutex : kMutex);
      case 4:
        ++script_.lone_attempts;
        return unless(try_lock(), true, 0, section);
      case 5:
        spin(true, 1, try_lock);
        script_.lone_attempts += static_cast<int>(routine_->code.back().first_cleared == kRegisters);
        return section();
      case 6:  // Polling under a lock.
        return spin(false, 0, [&] {
          lock(mutex);
          const std::size_t flag = read_flag();
          extra();
          unlock(mutex);
          return flag;
        });
      case 7:
        return void(emit({Code::kPost, kSemaphore, Order::kRelease}));
      case 8:
        if (one_in(2)) emit({Code::kPost, kSemaphore, Order::kRelease});
        if (one_in(2)) return void(emit_with_result({Code::kTryTake, kSemaphore, Order::kAcquire}));
        return void(emit({Code::kTake, kSemaphore, Order::kAcquire}));
      default:
        lock(mutex);
        return section();
    }
  }

  void wait() {
    emit({Code::kBeginWait, kCondition});
    unlock(kMutex);
    emit({Code::kWake, kCondition});
    lock(kMutex);
  }
  void notify() { emit({one_in(3) ? Code::kNotifyAll : Code::kNotifyOne, kCondition}).futex = theme_ == kFutexes; }

  void futex_wait(int value) {
    constexpr std::size_t kUnshown = kRegisters - 1;
    emit({.code = Code::kFence, .order = Order::kSeqCst, .futex = true, .value = value});
    emit({.code = Code::kLoad, .place = kX, .result = kUnshown});
    unless(kUnshown, false, value, [&] {
      emit({Code::kBeginWait, kCondition});
      emit({Code::kWake, kCondition});
    });
  }

  /// Sleeps for as long as `attempt` gives the value.
  template <class Attempt>
  void sleep_while(int value, Attempt attempt) {
    const std::size_t head = here();
    until(false, value, attempt, [&] { futex_wait(value); });
    routine_->code[head].opens_round = false;  // It never spins, since it waits on the value that keeps it there.
  }

  void futex_phrase() {
    const int value = pick({0, 0, 1});
    switch (roll(7)) {
      case 0:
        return futex_wait(value);
      case 1:
      case 2:
        sleep_while(value, [&] { return load(kX); });
        break;
      case 3:  // A lock.
        sleep_while(1, [&] { return update(Code::kExchange, kX, 1); });
        store(kX, 0);
        break;
      case 4:
        update(Code::kAdd, kX, 1);
        break;
      default:
        store(kX, 1 - value);
    }
    if (!one_in(4)) notify();
  }

  void waiting() {
    const int choice = roll(8);
    if (choice == 7) {
      if (one_in(2)) raise_flag();
      return notify();
    }
    lock(kMutex);
    bool notifies_later = choice < 4 || one_in(3);
    if (choice < 4) {
      if (!one_in(6)) raise_flag();
      if (one_in(2)) notifies_later = (notify(), false);
    } else if (choice == 4) {
      unless(read_flag(), false, 0, [&] { wait(); });
    } else {
      const std::size_t head = here();
      until(false, 0, [&] { return read_flag(); }, [&] { wait(); });
      // The thread can be left alone only where it does not hold the mutex.
      routine_->code[head].opens_round = false;
      routine_->code[here() - 3].opens_round = true;
      if (one_in(4)) access();
    }
    unlock(kMutex);
    if (notifies_later) notify();
  }

  void phrase() {
    constexpr std::size_t kMostRegistersOfPhrase = 10;
    if (routine_->registers + kMostRegistersOfPhrase > kRegisters) return;
    const Theme theme = theme_ == kEverything ? pick({kLocks, kLoops, kWaits}) : theme_;
    if (theme == kLocks && !one_in(3)) return locking();
    if (theme == kLoops && one_in(2)) return loop();
    if (theme == kWaits && !one_in(5)) return waiting();
    if (theme == kFutexes && !one_in(6)) return futex_phrase();
    if (routine_->registers == 1 || !one_in(5)) return access();
    unless(routine_->registers - 1, false, roll(2), [&] { access(); });
  }

  std::span<const std::uint8_t> bytes_;
  std::size_t used_ = 0;
  bool native_;
  Theme theme_ = kAtomics;
  Order mostly_ = Order::kRelaxed;
  int variables_ = 1;
  int plain_rarity_ = 0;
  Script script_;
  Routine* routine_ = nullptr;
};

}  // namespace fencepost::testing::checker
