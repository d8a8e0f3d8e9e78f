// Programs whose faults lie in what the allocator, the thread library or the kernel does. The argument names one.
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cassert>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <memory>
#include <semaphore>
#include <string_view>
#include <thread>

namespace {

std::atomic<int*> slot;

void publish_or(void (*lose)(const int*)) {
  const auto publish = [=] {
    int* expected = nullptr;
    int* const mine = new int(1);  // @leaked
    if (!slot.compare_exchange_strong(expected, mine)) lose(mine);
  };
  const std::jthread other(publish);
  publish();
}

void loser_leaks() {
  publish_or([](const int* /*block*/) {});
}

void loser_frees() {
  publish_or([](const int* block) { delete block; });
}

void cycle_leaks() {
  struct Node {
    std::shared_ptr<Node> next;
  };
  const auto node = std::make_shared<Node>();
  node->next = node;
}

void exits_with_a_local() {
  int* const block = new int;
  *block = 1;
  std::exit(0);
}

void address_is_reused() {
  auto first = std::make_unique<int>();
  const auto address = reinterpret_cast<std::uintptr_t>(first.get());
  const std::jthread other([&] { first.reset(); });
  const auto second = std::make_unique<int>();
  assert(reinterpret_cast<std::uintptr_t>(second.get()) != address);
}

void ids_are_in_another_order() {
  const std::jthread first([] {});
  const std::jthread second([] {});
  assert(first.get_id() < second.get_id());
}

void permit_comes_early() {
  static std::counting_semaphore<2> permits(0);
  static std::atomic<int> data;
  const std::jthread other([] {
    permits.release();
    data = 1;
  });
  permits.acquire();
  assert(data == 1);
}

void both_wakes_find_a_waiter() {
  static std::uint32_t words[2];
  const auto wait_on = [](std::uint32_t* word) {
    std::thread([=] { syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, 0, nullptr); }).detach();
  };
  const auto wake = [](std::uint32_t* word) { return syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1); };
  wait_on(&words[0]);
  wait_on(&words[1]);
  const auto first = wake(&words[0]);
  const auto second = wake(&words[1]);
  const auto third = wake(&words[1]);
  assert(first != 1 || second != 1 || third != 0);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string_view, void (*)()> programs{{"loser_leaks", loser_leaks},
                                                        {"loser_frees", loser_frees},
                                                        {"cycle_leaks", cycle_leaks},
                                                        {"exits_with_a_local", exits_with_a_local},
                                                        {"address_is_reused", address_is_reused},
                                                        {"ids_are_in_another_order", ids_are_in_another_order},
                                                        {"permit_comes_early", permit_comes_early},
                                                        {"both_wakes_find_a_waiter", both_wakes_find_a_waiter}};
  if (argc > 1) programs.at(argv[1])();
}
