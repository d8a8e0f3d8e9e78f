// Runs a script of calls to the thread library, and prints a line with what each thread saw: see scripts_test.py.
//   scripts ROUNDS THREAD...
// A thread is a word with a letter for each step. Unless ROUNDS is 0, a loop gives up after so many rounds, and the
// line then has a '!'. Built with NATIVE, it runs the script many times, with random delays.
#include <pthread.h>
#include <semaphore.h>

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <latch>
#include <memory>
#include <mutex>
#include <random>
#include <shared_mutex>
#include <span>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;
constexpr std::chrono::microseconds kPatience{30};

#ifdef NATIVE
constexpr int kRuns = 150;
void delay() {
  thread_local std::minstd_rand random(static_cast<unsigned>(std::clock()));
  if (random() % 3 == 0) std::this_thread::sleep_for(std::chrono::microseconds(random() % 100));
}
#else
constexpr int kRuns = 1;
void delay() {}
#endif

char digit(int number) { return static_cast<char>('0' + number); }

// Each step returns what it saw: '-' for a failure, and '.' if there is nothing to see.
class World {
 public:
  World(unsigned threads, int rounds) : rounds_(rounds) {
    sem_init(&permits_, 0, 0);
    pthread_spin_init(&spin_lock_, PTHREAD_PROCESS_PRIVATE);
    pthread_barrier_init(&barrier_, nullptr, threads);
  }
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World() {
    sem_destroy(&permits_);
    pthread_spin_destroy(&spin_lock_);
    pthread_barrier_destroy(&barrier_);
  }

  char step(char letter, int thread) {
    delay();
    switch (letter) {
      case 'L':
        return count(std::unique_lock(mutex_), counts_[0]);
      case 'l':
        return count(std::unique_lock(mutex_, std::try_to_lock), counts_[0]);
      case 'S':
        return spin_for(mutex_, counts_[0]);
      case 'M':
        return count(std::unique_lock(timed_), counts_[1]);
      case 'm':
        return count(std::unique_lock(timed_, kPatience), counts_[1]);
      case 'B':
        return spin_for_both();
      case 'W':
        return count(std::unique_lock(shared_), counts_[2]);
      case 'w':
        return count(std::unique_lock(shared_, std::try_to_lock), counts_[2]);
      case 'R':
        return look(std::shared_lock(shared_), counts_[2]);
      case 'r':
        return look(std::shared_lock(shared_, std::try_to_lock), counts_[2]);
      case 'T':
        return spin_for(shared_, counts_[2]);
      case 'K':
        return under_spin_lock(pthread_spin_lock);
      case 'k':
        return under_spin_lock(pthread_spin_trylock);
      case 'P':
        return digit(sem_post(&permits_));
      case 'p':
        return sem_trywait(&permits_) == 0 ? '.' : '-';
      case 'G':
        return permits();
      case 'O':
        std::call_once(once_, [&] { first_ = thread; });
        return digit(first_);
      case 'Z':
        return pthread_barrier_wait(&barrier_) == 0 ? '-' : '.';
      case 'A':
        return allocate();
      case 'I':
        return start_a_thread();
      case 'U':
        return increment();
      case 'X':
        value_.store(0, kRelaxed);
        return '.';
      case 'Y':
        return digit(value_.load(kRelaxed));
      case 'D':
        return finish();
      case 'H':
        return spin_and_store();
      case 'C':
        return wait_on_condition(false);
      case 'c':
        return wait_on_condition(true);
      case 'E':
        done_.wait(false);
        return digit(value_.load(kRelaxed));
      case 'F':
        latch_.wait();
        return digit(value_.load(kRelaxed));
      default:
        return '?';
    }
  }

 private:
  static char look(const auto& lock, const int& number) {
    delay();
    return lock.owns_lock() ? digit(number) : '-';
  }
  static char count(const auto& lock, int& number) {
    delay();
    return lock.owns_lock() ? digit(number++) : '-';
  }

  // A loop that counts has no two rounds alike, so the checker can leave none out.
  bool retry(auto attempt) const {
    if (rounds_ == 0) {
      while (!attempt()) delay();
      return true;
    }
    for (int round = 0; round < rounds_; ++round) {
      if (attempt()) return true;
    }
    return false;
  }

  char spin_for(auto& mutex, int& number) {
    return retry([&] { return mutex.try_lock(); }) ? count(std::unique_lock(mutex, std::adopt_lock), number) : '!';
  }

  char spin_for_both() {
    if (!retry([&] { return std::try_lock(timed_, mutex_) == -1; })) return '!';
    const std::scoped_lock both(std::adopt_lock, timed_, mutex_);
    delay();
    return digit(counts_[0]++ + counts_[1]++);
  }

  char spin_and_store() {
    const bool ended = retry([&] {
      if (done_.load(kRelaxed)) return true;
      value_.store(5, kRelaxed);
      return false;
    });
    return ended ? digit(value_.load(kRelaxed)) : '!';
  }

  char increment() {
    int seen = value_.load(kRelaxed);
    return retry([&] { return value_.compare_exchange_weak(seen, seen + 1, kRelaxed); }) ? digit(seen) : '!';
  }

  char under_spin_lock(int (*take)(pthread_spinlock_t*)) {
    if (take(&spin_lock_) != 0) return '-';
    delay();
    const char seen = digit(counts_[3]++);
    pthread_spin_unlock(&spin_lock_);
    return seen;
  }

  char permits() {
    int number = 0;
    sem_getvalue(&permits_, &number);
    return digit(number);
  }

  // Whether a new block lies where the one before it did.
  char allocate() {
    const auto block = std::make_unique<int>();
    const auto address = reinterpret_cast<std::uintptr_t>(block.get());
    return last_block_.exchange(address) == address ? '=' : '.';
  }

  char start_a_thread() {
    const std::jthread child([] {});
    const std::thread::id id = child.get_id();
    return last_id_.exchange(id) == id ? '=' : '.';
  }

  // Ends the waits of all other threads.
  char finish() {
    done_.store(true);
    done_.notify_all();
    latch_.count_down();
    const std::lock_guard lock(condition_mutex_);
    is_finished_ = true;
    condition_.notify_all();
    return '.';
  }

  char wait_on_condition(bool timed) {
    std::unique_lock lock(condition_mutex_);
    const auto is_finished = [&] { return is_finished_; };
    if (timed) return condition_.wait_for(lock, kPatience, is_finished) ? '.' : '-';
    condition_.wait(lock, is_finished);
    return digit(value_.load(kRelaxed));
  }

  const int rounds_;
  std::mutex mutex_;
  std::timed_mutex timed_;
  std::shared_mutex shared_;
  pthread_spinlock_t spin_lock_{};
  std::array<int, 4> counts_{};  // One for each of those locks.
  sem_t permits_{};
  pthread_barrier_t barrier_{};
  std::once_flag once_;
  int first_ = 0;
  std::atomic<std::uintptr_t> last_block_;
  std::atomic<std::thread::id> last_id_;
  std::atomic<int> value_;
  std::atomic<bool> done_;
  std::latch latch_{1};
  std::mutex condition_mutex_;
  std::condition_variable condition_;
  bool is_finished_ = false;
};

void run(int rounds, std::span<char*> scripts) {
  World world(static_cast<unsigned>(scripts.size()), rounds);
  std::vector<std::string> seen(scripts.begin(), scripts.end());
  std::vector<std::jthread> threads(scripts.size());
  for (std::size_t index = 0; index < scripts.size(); ++index) {
    threads[index] = std::jthread([&, index] {
      for (char& letter : seen[index]) letter = world.step(letter, static_cast<int>(index));
    });
  }
  threads.clear();
  for (const std::string& line : seen) std::printf("%s ", line.c_str());
  std::printf("\n");
}

}  // namespace

int main(int argc, char** argv) {
  for (int count = 0; count < kRuns && argc > 2; ++count) run(std::stoi(argv[1]), {argv + 2, argv + argc});
}
