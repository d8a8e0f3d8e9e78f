// Accesses outside an object or outside its life, and addresses and ids that are given out again.
#include <alloca.h>
#include <pthread.h>

#include <algorithm>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <memory_resource>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <unordered_set>
#include <vector>

#include "cases.hpp"

// So that no compiler knows the value.
template <class T>
T opaque(T value) {
  static thread_local volatile T kept;
  kept = value;
  return kept;
}

CASE(variable_read_after_its_scope, "invalid-access") {
  const int* dangling = nullptr;
  {
    const int job = 42;
    dangling = opaque(&job);
  }
  assert(*dangling != 0);
}

[[gnu::noinline]] int* address_of_a_local() {
  int job = 42;
  return opaque(&job);
}
CASE(variable_written_after_its_function, "invalid-access") { *address_of_a_local() = 1; }

CASE(loop_variable_passed_to_a_thread, "invalid-access|data-race") {
  std::vector<std::jthread> threads;
  for (int i = 0; i < 2; ++i) {
    const int argument = i;
    threads.emplace_back([&argument] { assert(argument < 2); });
  }
}

CASE(variable_of_a_thread_that_has_exited, "invalid-access") {
  const auto run = [](void*) -> void* {
    int result = 1;
    pthread_exit(&result);
  };
  pthread_t thread{};
  void* result = nullptr;
  pthread_create(&thread, nullptr, run, nullptr);
  pthread_join(thread, &result);
  assert(*static_cast<int*>(result) == 1);
}

[[gnu::noinline]] void throw_from_a_large_frame() {
  int numbers[4096] = {};
  throw std::reference_wrapper(numbers[2048]);
}
CASE(variable_of_a_frame_that_was_unwound, "invalid-access") {
  try {
    throw_from_a_large_frame();
  } catch (const std::reference_wrapper<int>& number) {
    together([&] { assert(number == 0); });
  }
}

[[gnu::noinline]] char* from_alloca(std::size_t size) { return opaque(static_cast<char*>(alloca(size))); }
CASE(alloca_after_its_function, "invalid-access") {
  char* const buffer = from_alloca(opaque(64U));
  together([&] { *buffer = 1; });
}

struct Large {
  long words[8];
};
[[gnu::noinline]] long sum_of(Large first, int count, ...) {
  std::va_list rest;
  va_start(rest, count);
  long sum = *opaque(&first.words[7]);
  while (count-- > 0) sum += va_arg(rest, long);
  va_end(rest);
  return sum;
}
[[gnu::noinline]] void leave_variables_behind() {
  char buffer[2048];
  *opaque(&buffer[0]) = 1;
}
CASE(ended_variables_are_used_again_unseen, "verified") {
  const auto run = [] {
    leave_variables_behind();
    assert(sum_of({{0, 0, 0, 0, 0, 0, 0, 1}}, 8, 1L, 1L, 1L, 1L, 1L, 1L, 1L, 1L) == 9);
    leave_variables_behind();
    std::ostringstream text;
    text << 1.5 << ' ' << 42;
    leave_variables_behind();
    std::runtime_error error("one");
    error = std::runtime_error(text.str());
    assert(std::string(error.what()) == "1.5 42");
  };
  together(run, run);
}

[[gnu::noinline]] int read_in_a_later_frame(const int* dangling, int first, int second) {
  opaque(first);
  return *dangling + first + second;
}

CASE(variable_read_where_a_later_frame_lies, "invalid-access") {
  opaque(read_in_a_later_frame(address_of_a_local(), 1, 2));
}

[[gnu::noinline]] void end_a_large_variable() {
  char buffer[2048];
  opaque(+buffer);
}

// The first few come from registers, and the rest from the caller's frame.
[[gnu::noinline]] bool are_all(unsigned expected, int count, ...) {
  va_list list;
  va_start(list, count);
  bool equal = true;
  while (count-- > 0) equal &= va_arg(list, unsigned) == expected;
  va_end(list);
  return equal;
}

[[gnu::noinline]] bool passes_on(unsigned n) { return are_all(n, 10, n, n, n, n, n, n, n, n, n, n); }

CASE(variadic_arguments_look_like_an_ended_variable, "verified") {
  end_a_large_variable();
  assert(passes_on(0xdddddddd));
}

CASE(pointer_walks_past_a_local, "invalid-access") {
  int numbers[4];
  for (int* each = numbers; each != numbers + opaque(5); ++each) *each = 1;
}

CASE(index_past_a_thread_local, "invalid-access") {
  static thread_local int numbers[4];
  numbers[opaque(4)] = 1;
}

CASE(index_past_an_alloca, "invalid-access") { static_cast<char*>(alloca(opaque(4U)))[opaque(4)] = 1; }

struct Row {
  int cells[8];
};
[[gnu::noinline]] int cell_of(Row row, int index) { return row.cells[index]; }

CASE(index_past_a_parameter, "invalid-access") { opaque(cell_of({}, opaque(8))); }

CASE(index_into_the_next_block, "invalid-access") {
  std::vector<long> first(2), second(64);
  first.data()[opaque(16)] = 1;
}

CASE(index_before_a_block, "invalid-access") {
  std::vector<long> first(64), second(2);
  assert(second.data()[opaque(-16)] == 0);
}

CASE(index_past_a_global, "invalid-access") {
  static std::atomic<int> slots[2], neighbours[8];
  slots[opaque(2)] = neighbours[0].load();
}

CASE(index_past_a_local, "invalid-access") {
  int numbers[4] = {};
  assert(numbers[opaque(4)] != 1);
}

CASE(indexes_up_to_the_end, "verified") {
  static char global[8];
  std::vector<char> block(100);
  char* const end = block.data() + block.size();
  end[opaque(-100)] = global[opaque(7)];
  std::memcpy(global + opaque(8), end, opaque(0U));
}

CASE(copy_of_a_negative_length, "invalid-access|crash") {
  static char from[16], to[16];
  std::memcpy(opaque(+to), opaque(+from), opaque(std::size_t{0}) - 1);
}

CASE(write_to_a_literal, "crash") { *const_cast<char*>(opaque(+"text")) = 'x'; }

CASE(endless_allocation, "inconclusive: allocates more than") {
  for (;;) opaque(std::malloc(64 << 20));
}

void publish_a_block(std::memory_order order) {
  std::atomic<std::atomic<int>*> slot{nullptr};
  together([&] { slot.store(static_cast<std::atomic<int>*>(std::calloc(1, sizeof(int))), order); },
           [&] {
             if (std::atomic<int>* count = slot.load(kAcquire)) ++*count;
           });
}
CASE(block_used_before_its_allocation, "data-race") { publish_a_block(kRelaxed); }
CASE(block_used_after_its_allocation, "verified") { publish_a_block(kRelease); }

CASE(pointer_kept_past_a_failed_cas, "invalid-access") {
  std::atomic<int*> slot{nullptr};
  const auto install = [&] {
    int* lost = nullptr;
    for (int round = 0; round < opaque(2); ++round) {
      int* const mine = new int(7);
      if (lost != nullptr) assert(*lost == 7);
      if (int* none = nullptr; slot.compare_exchange_strong(none, mine)) return;
      delete (lost = mine);
    }
  };
  together(install, install);
}

// One thread frees a block, and nothing orders that with the allocation of another. The key tells them apart, or not.
template <class Key>
void tell_blocks_apart(Key (*key_of)(void*), std::size_t first_size, std::size_t second_size) {
  void* const first = std::malloc(first_size);
  const Key old = key_of(first);
  together([&] { std::free(first); }, [&] { assert(key_of(std::malloc(second_size)) != old); });
}
void* itself(void* block) { return block; }
CASE(address_reused_by_another_thread, "assertion") { tell_blocks_apart(itself, 16, 16); }
CASE(address_reused_within_a_size_class, "assertion") { tell_blocks_apart(itself, 9, 24); }
CASE(address_too_small_to_reuse, "verified") { tell_blocks_apart(itself, 24, 25); }
CASE(address_reused_and_packed, "assertion") {
  tell_blocks_apart(+[](void* block) { return reinterpret_cast<std::uintptr_t>(block) << 16U | 1U; }, 16, 16);
}

CASE(address_freed_too_late_to_reuse, "verified") {
  void* const first = std::malloc(16);
  void* second = nullptr;
  together([&] { second = std::malloc(16); });
  const auto old = reinterpret_cast<std::uintptr_t>(first);
  std::free(first);
  assert(reinterpret_cast<std::uintptr_t>(second) != old);
}

CASE(address_is_passed_over_and_the_next_reused, "assertion") {
  const auto address_of_a_block = [] { return reinterpret_cast<std::uintptr_t>(std::make_unique<int>().get()); };
  const std::uintptr_t first = address_of_a_block();
  const std::uintptr_t second = address_of_a_block();
  assert(second == first || address_of_a_block() != second);
}

CASE(alignment_says_nothing_of_reuse, "verified") {
  struct alignas(64) Line {};
  for (int round = 0; round < 20; ++round) {
    const auto line = std::make_unique<Line>();
    assert(reinterpret_cast<std::uintptr_t>(line.get()) % alignof(Line) == 0);
  }
}

CASE(address_reused_in_an_ordered_set, "assertion") {
  auto block = std::make_unique<int>();
  const std::set<const int*> seen{block.get()};
  block.reset();
  block = std::make_unique<int>();
  assert(!seen.contains(block.get()));
}

void sort_new_blocks(int rounds, int blocks_in_each) {
  std::set<std::unique_ptr<int>> blocks;
  for (int round = 0; round < rounds; ++round) {
    blocks.clear();
    for (int count = 0; count < blocks_in_each; ++count) blocks.insert(std::make_unique<int>());
  }
}
CASE(ordering_live_blocks_says_nothing_of_reuse, "verified") { sort_new_blocks(2, 3); }
CASE(blocks_have_too_many_orders, "inconclusive: sorts more than five blocks") { sort_new_blocks(5, 5); }

CASE(address_reused_in_a_hash_set, "assertion") {
  std::unordered_set<const int*> seen;
  for (int round = 0; round < 2; ++round) assert(seen.insert(std::make_unique<int>().get()).second);
}

CASE(id_reused_after_a_join, "assertion") {
  std::thread::id first;
  together([&] { first = std::this_thread::get_id(); });
  together([&] { assert(first != std::this_thread::get_id()); });
}

CASE(id_reused_after_a_detached_thread, "assertion") {
  std::thread first([] {});
  const std::thread::id old = first.get_id();
  first.detach();
  together([&] { assert(old != std::this_thread::get_id()); });
}

CASE(ids_of_living_threads_differ, "verified") {
  for (int round = 0; round < 2; ++round) {
    std::thread::id ids[2];
    together([&] { ids[0] = std::this_thread::get_id(); }, [&] { ids[1] = std::this_thread::get_id(); });
    assert(ids[0] != ids[1] && (ids[0] < ids[1]) != (ids[1] < ids[0]) && ids[0] != std::this_thread::get_id());
  }
}

CASE(ids_come_in_any_order, "assertion") {
  const std::jthread first([] {}), second([] {}), third([] {});
  assert(!(second.get_id() < first.get_id() && first.get_id() < third.get_id()));
}

// What a library's own code accesses.

void write_through_two_streams(std::streambuf& buffer) {
  const auto write = [&] { std::ostream(&buffer).put('x'); };
  together(write, write);
}
CASE(two_streams_share_a_buffer, "data-race") {
  std::stringbuf buffer;
  buffer.sputn("x", 1);
  write_through_two_streams(buffer);
}
CASE(two_streams_share_a_locked_buffer, "verified") {
  struct Locked : std::streambuf {
    int overflow(int character) override {
      const std::lock_guard guard(mutex);
      text += static_cast<char>(character);
      return character;
    }
    std::mutex mutex;
    std::string text;
  } buffer;
  write_through_two_streams(buffer);
}

CASE(stream_read_while_it_is_written, "data-race") {
  std::stringstream stream("1 ");
  together([&] { stream << 2; }, [&] { stream.get(); });
}

void allocate_from(std::pmr::memory_resource* resource) {
  const auto allocate = [&] { resource->deallocate(resource->allocate(8), 8); };
  together(allocate, allocate);
}
CASE(monotonic_resource_is_shared, "data-race") {
  char buffer[256];
  std::pmr::monotonic_buffer_resource resource(buffer, sizeof buffer);
  allocate_from(opaque<std::pmr::memory_resource*>(&resource));
}
CASE(default_resource_is_shared, "verified") { allocate_from(std::pmr::new_delete_resource()); }

void edit_the_line_at(int place) {
  char line[] = "12,34,56";
  together(
      [&] { line[place] = '7'; },
      [&] { assert(std::strtol(line, nullptr, 10) > 0 && std::strchr(line, ',') && std::strcmp(line, "12;") != 0); });
}
CASE(strings_are_read_only_as_far_as_needed, "verified") { edit_the_line_at(3); }
CASE(strings_are_read_up_to_the_answer, "data-race") { edit_the_line_at(2); }

// Uninitialised memory. tests/checker/marks generates many more.

struct Job {
  int count;
  bool use_lock;
};
std::atomic<int> decided;

CASE(member_is_never_set, "invalid-access") {
  const std::unique_ptr<Job> job(new Job);
  job->count = 0;
  together([&] { decided = job->use_lock ? decided.load() : 1; });
}

CASE(atomic_is_never_set, "invalid-access") {
  auto* const flag = static_cast<int*>(std::malloc(sizeof(int)));
  together([&] { __atomic_store_n(flag, 0, __ATOMIC_RELAXED); },
           [&] { assert(__atomic_load_n(flag, __ATOMIC_RELAXED) != 1); });
}

CASE(counter_is_never_zeroed, "invalid-access") {
  const std::unique_ptr<int> count(new int);
  together([&] { ++std::atomic_ref(*count); });
  if (*count == 1) std::abort();
}

CASE(thrown_member_is_never_set, "invalid-access") {
  struct Error {
    Error() {}
    int code;
  };
  try {
    throw Error();
  } catch (const Error& error) {
    if (error.code == 1) std::abort();
  }
}

CASE(pointer_is_never_set, "invalid-access") {
  const std::unique_ptr<Job*[]> slots(new Job*[2]);
  if (slots[1] != nullptr) decided = 1;
}

CASE(string_is_never_ended, "invalid-access") {
  const std::unique_ptr<char[]> text(new char[8]);
  text[0] = 'a';
  text[7] = '\0';
  decided = static_cast<int>(std::strlen(text.get()));
}

CASE(uninitialised_memory_is_only_copied, "verified") {
  std::vector<std::optional<Job>> jobs(2);
  Job job;
  job.count = 0xaa;
  jobs.emplace_back(job);
  jobs.erase(jobs.begin());
  std::swap(jobs[0], jobs[1]);
  assert(jobs[0] && jobs[0]->count == 0xaa && !jobs[1]);
}

// Bounds, where the array is not in sight.

[[gnu::noinline]] void set_element(int* array, int index) { array[index] = 1; }
int global_array[4];
int next_global_array[64];

CASE(passed_array_is_overrun, "invalid-access") {
  int array[4];
  set_element(array, 4);
}
CASE(passed_array_is_left_far_behind, "invalid-access") { set_element(global_array, 20 + next_global_array[0]); }
CASE(passed_array_is_indexed_from_its_end, "verified") { set_element(std::end(global_array), -4); }

CASE(next_member_is_overrun, "invalid-access") {
  struct {
    int slots[4];
    int size;
  } ring{{}, 4 + decided};
  ring.slots[ring.size] = 0;
}

CASE(memcpy_overlaps, "invalid-access") { std::memcpy(next_global_array + 1, next_global_array + decided, 8); }

CASE(promoted_variable_has_ended, "invalid-access") {
  int* kept = nullptr;
  {
    int inner = 0;
    kept = &inner;
  }
  *kept = 1;
}

CASE(view_outlives_its_array, "invalid-access") {
  std::span<int> view;
  {
    int inner[1] = {1};
    view = inner;
  }
  if (view[0] == 1) decided = 1;
}

// The order of blocks.

void lock_by_address(bool has_both_cases) {
  const auto first = std::make_unique<std::mutex>();
  const auto second = std::make_unique<std::mutex>();
  const auto lock_both = [](std::mutex* one, std::mutex* other) {
    const std::lock_guard outer(*one);
    const std::lock_guard inner(*other);
  };
  const auto [lower, higher] = std::minmax({first.get(), second.get()}, std::less<>());
  together([&, low = lower, high = higher] { lock_both(low, high); },
           [&] {
             const bool is_swapped = has_both_cases && std::less<>()(second.get(), first.get());
             is_swapped ? lock_both(second.get(), first.get()) : lock_both(first.get(), second.get());
           });
}
CASE(locks_go_by_address, "verified") { lock_by_address(true); }
CASE(older_block_is_taken_for_the_lower, "deadlock") { lock_by_address(false); }

CASE(three_blocks_have_six_orders, "assertion") {
  int* const blocks[] = {new int, new int, new int};
  const std::set<int*> sorted(std::begin(blocks), std::end(blocks));
  assert(sorted.size() == 3);
  assert(!(*sorted.begin() == blocks[1] && *sorted.rbegin() == blocks[0]));
}

CASE(array_goes_back_the_wrong_way, "invalid-access") { std::free(new int[2]); }

CASE(unused_quotient, "crash") { [[maybe_unused]] const int quotient = 1 / decided; }

[[gnu::noinline]] std::optional<int> nothing() { return std::nullopt; }
CASE(empty_result_is_used, "invalid-access") {
  if (*nothing() == 256) decided = 1;
}

CASE(two_unset_variables_are_compared, "invalid-access") {
  Job one, other;
  if (one.count == other.count) decided = 1;
}

CASE(padding_is_hashed, "invalid-access") {
  Job job;
  job.count = job.use_lock = true;
  decided = std::hash<std::string_view>()({reinterpret_cast<const char*>(&job), sizeof job}) % 2 == 0;
  assert(decided < 2);
}

[[gnu::noinline]] int element_at(const char* base, std::uintptr_t distance) {
  return *reinterpret_cast<const int*>(base + distance);
}
CASE(pointer_is_kept_as_a_distance_from_null, "verified") {
  assert(element_at(nullptr, reinterpret_cast<std::uintptr_t>(next_global_array)) == 0);
}

struct Ring {
  int size;
  int slots[4];
};
CASE(last_member_is_overrun_into_the_next_element, "invalid-access") {
  Ring rings[2]{};
  rings[0].slots[4 + decided] = 1;
}
CASE(last_member_stands_for_a_longer_array, "verified") {
  auto* const ring = static_cast<Ring*>(std::malloc(sizeof(Ring) + sizeof(int)));
  ring->slots[4 + decided] = 1;
}
