// One fault of each kind, chosen by the program's argument.
#include <atomic>
#include <cassert>
#include <condition_variable>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <stdexcept>
#include <string_view>
#include <thread>

namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

struct Account {
  int id = 0;
  int balance = 0;
};

Account account;
std::atomic<int> x;
std::atomic<int> y;
std::mutex left;
std::mutex right;

void deposit() {
  account.balance = 1;  // @deposit
}

}  // namespace

void race() {
  std::jthread other([] {
    deposit();  // @call-deposit
  });
  x.store(account.balance, kRelaxed);  // @read-balance
}

void race_with_a_copy() {
  static Account accounts[8];
  static Account copies[8];
  const std::jthread other([] { accounts[5].balance = 1; });
  const std::jthread copier([] { std::memcpy(copies, accounts, sizeof accounts); });
}

void hidden_race() {
  std::jthread other([] {
    deposit();
    x.store(1, kRelaxed);
  });
  if (x.load(kRelaxed) == 1) y.store(account.balance, kRelaxed);
}

void store_buffering() {
  int seen = 0;
  std::thread other([&] {
    x.store(1, std::memory_order_release);
    seen = y.load(std::memory_order_acquire);
  });
  y.store(1, std::memory_order_release);
  const int mine = x.load(std::memory_order_acquire);
  other.join();
  assert(mine + seen > 0);  // @both-miss
}

void deadlock() {
  std::jthread other([] {
    const std::lock_guard first(left);
    const std::lock_guard second(right);  // @wants-right
  });
  const std::lock_guard first(right);
  const std::lock_guard second(left);  // @wants-left
}

void lost_wakeup() {
  std::condition_variable changed;
  std::jthread other([&] {
    x = 1;
    changed.notify_all();
  });
  std::unique_lock guard(left);
  changed.wait(guard, [] { return x == 1; });  // @wait
}

void livelock() {
  while (x.load() == 0) continue;  // @spin
}

void use_after_free() {
  static std::atomic<Account*> current;
  current = new Account;
  delete current.load();        // @delete
  x = current.load()->balance;  // @use
}

void uncaught() {
  std::puts("about to \x1b[31m throw \xff");
  throw std::runtime_error("no such account");  // @throw
}

void load_buffering() {
  std::jthread other([] {
    const int seen = x.load(kRelaxed);  // @read-x
    y.store(1, kRelaxed);               // @write-y
    std::printf("%d", seen);
  });
  account.id = y.load(kRelaxed);  // @read-y
  x.store(1, kRelaxed);           // @write-x
}

void long_story() {
  std::atomic<int> mine{0};
  for (int round = 0; round < 100; ++round) mine.fetch_add(1, kRelaxed);
  store_buffering();
}

void endless() {
  std::jthread threads[8];
  for (std::jthread& thread : threads) {
    thread = std::jthread([] {
      for (int round = 0; round < 8; ++round) x.fetch_add(1);
    });
  }
}

/// Fails in a way that x86-64 hides, or else goes on to `next`.
void stale_read_or(void (*next)()) {
  static std::atomic<int> data;
  static std::atomic<int> flag;
  std::thread([] {
    data.store(1, kRelaxed);
    flag.store(1, kRelaxed);
  }).detach();
  while (flag.load(kRelaxed) == 0) continue;
  assert(data.load(kRelaxed) == 1);
  next();
}

int main(int argc, char** argv) {
  const std::map<std::string_view, void (*)()> faults{{"race", race},
                                                      {"race_with_a_copy", race_with_a_copy},
                                                      {"hidden_race", hidden_race},
                                                      {"store_buffering", store_buffering},
                                                      {"deadlock", deadlock},
                                                      {"lost_wakeup", lost_wakeup},
                                                      {"livelock", livelock},
                                                      {"use_after_free", use_after_free},
                                                      {"uncaught", uncaught},
                                                      {"load_buffering", load_buffering},
                                                      {"long_story", long_story},
                                                      {"endless", endless},
                                                      {"two_faults", [] { stale_read_or(store_buffering); }},
                                                      {"fault_before_endless", [] { stale_read_or(endless); }}};
  if (argc > 1) faults.at(argv[1])();
}
