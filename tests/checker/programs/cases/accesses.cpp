// Plain accesses that are no loads or stores of a word in the source, or that a library makes for the program.
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>

#include "cases.hpp"

// The same two accesses are a race without the lock, and none with it.
template <class First, class Second>
void both(bool locks, First first, Second second) {
  std::mutex lock;
  const auto run = [&](auto body) {
    std::unique_lock guard(lock, std::defer_lock);
    if (locks) guard.lock();
    body();
  };
  together([&] { run(first); }, [&] { run(second); });
}

template <std::size_t kWords>
struct Words {
  long at[kWords];
};

template <std::size_t kWords>
[[gnu::noinline]] long last_of(Words<kWords> words) {
  const volatile long* const all = words.at;
  return all[kWords - 1];
}

template <std::size_t kWords>
[[gnu::noinline]] Words<kWords> filled_with(long value) {
  Words<kWords> words;
  for (long& word : words.at) word = value;
  return words;
}

template <std::size_t kWords>
void pass_by_value(bool locks) {
  Words<kWords> shared{};
  long seen = 0;
  both(locks, [&] { shared.at[kWords - 1] = 1; }, [&] { seen = last_of(shared); });
}
CASE(argument_in_registers, "data-race") { pass_by_value<2>(false); }
CASE(argument_on_the_stack, "data-race") { pass_by_value<5>(false); }
CASE(long_argument, "data-race") { pass_by_value<100>(false); }
CASE(arguments_under_a_lock, "verified") { pass_by_value<2>(true), pass_by_value<5>(true), pass_by_value<100>(true); }

CASE(argument_from_the_own_frame, "data-race") {
  Words<2> shared{};
  std::thread writer([&] { shared.at[1] = 1; });
  const volatile long seen = last_of(shared);
  assert(seen == 0);
  writer.join();
}

template <std::size_t kWords>
void assign_result(bool locks) {
  Words<kWords> shared{};
  long seen = 0;
  both(locks, [&] { shared = filled_with<kWords>(seen); }, [&] { shared.at[kWords - 1] = 1; });
}
CASE(result_in_registers, "data-race") { assign_result<2>(false); }
CASE(result_in_memory, "data-race") { assign_result<5>(false); }
CASE(results_under_a_lock, "verified") { assign_result<2>(true), assign_result<5>(true); }

// A compiler may load eight bytes to pass these three, but the source reads only them.
struct Colour {
  char red, green, blue;
};
[[gnu::noinline]] int brightness(Colour colour) {
  const volatile Colour& all = colour;
  return all.red + all.green + all.blue;
}
CASE(argument_and_its_neighbour, "verified") {
  struct alignas(8) {
    Colour colour;
    char alpha;
    int weight;
  } pixel{};
  int seen = 0;
  together([&] { seen = brightness(pixel.colour); }, [&] { pixel.weight = 1; });
}

thread_local Words<2> own_words;
CASE(thread_local_argument, "data-race") {
  std::thread writer([word = &own_words.at[1]] { *word = 1; });
  const volatile long seen = last_of(own_words);
  assert(seen == 0);
  writer.join();
}

struct Fields {
  unsigned first : 12;
  unsigned second : 12;
  char neighbour;
};
CASE(three_bytes_of_bit_fields, "data-race") {
  Fields fields{};
  together([&] { fields.first = 1; }, [&] { fields.second = 1; });
}
CASE(bit_fields_and_their_neighbour, "verified") {
  Fields fields{};
  together([&] { fields.second = 1; }, [&] { fields.neighbour = 1; });
}

void add_long_doubles(bool locks) {
  long double sum = 0;
  both(locks, [&] { sum += 1; }, [&] { sum += 2; });
  assert(sum == 3);
}
CASE(long_double, "data-race") { add_long_doubles(false); }
CASE(long_double_under_a_lock, "verified") { add_long_doubles(true); }

CASE(array_comparison, "data-race") {
  std::array<int, 2> first{}, second{};
  bool same = false;
  together([&] { first[1] = 1; }, [&] { same = first == second; });
}

CASE(two_threads_join_one, "data-race") {
  std::thread worker([] {});
  const auto stop = [&] {
    if (worker.joinable()) worker.join();
  };
  together(stop, stop);
}

CASE(streams_read_into_one_variable, "data-race") {
  int shared = 0;
  const auto parse = [&] { std::istringstream("1") >> shared; };
  together(parse, parse);
}

CASE(line_is_read_into_a_shared_string, "data-race") {
  std::string line;
  std::size_t size = 0;
  together([&] { std::getline(std::istringstream("a"), line); }, [&] { size = line.size(); });
}

void print_beside_a_write(int written) {
  char text[] = "abcd";
  char line[16];
  together([&] { text[written] = 'x'; }, [&] { std::snprintf(line, sizeof line, "$%%%.1s%.*s", text, 2, text); });
}
CASE(write_within_a_precision, "data-race") { print_beside_a_write(1); }
CASE(write_beyond_a_precision, "verified") { print_beside_a_write(2); }

CASE(shared_seed, "data-race") {
  unsigned seed = 1;
  together([&] { rand_r(&seed); }, [&] { rand_r(&seed); });
}

CASE(shared_integral_part, "data-race") {
  double whole = 0;
  const volatile double number = 1.5;
  together([&] { std::modf(number, &whole); }, [&] { std::modf(number, &whole); });
}

CASE(exception_is_assigned_while_copied, "data-race") {
  std::runtime_error error("first");
  std::optional<std::runtime_error> copy;
  together([&] { error = std::runtime_error("second"); }, [&] { copy.emplace(error); });
}

CASE(each_thread_has_its_copy_of_an_exception, "verified") {
  std::optional<std::out_of_range> copies[2] = {std::out_of_range("late"), std::out_of_range("other")};
  copies[1] = copies[0];
  const auto use = [&](int which) {
    const std::out_of_range own = *std::exchange(copies[which], std::nullopt);
    assert(std::strcmp(own.what(), "late") == 0);
  };
  together([&] { use(0); }, [&] { use(1); });
}

// To take their addresses makes the executable's stubs stand for these functions in every module.
CASE(library_functions_by_address, "verified") {
  long (*volatile parse)(const char*, char**, int) = std::strtol;
  void (*volatile release)(void*) = std::free;
  release(std::malloc(1));
  assert(parse("12", nullptr, 10) == 12 && std::stoi("3") == 3);
}

CASE(cast_of_a_deleted_object, "data-race|invalid-access") {
  struct Base {
    virtual ~Base() = default;
  };
  struct Middle : Base {};
  struct Derived : Middle {};
  Base* const object = new Derived;
  Middle* middle = nullptr;
  together([&] { middle = dynamic_cast<Middle*>(object); }, [&] { delete object; });
}

CASE(thread_local_outlives_its_thread, "invalid-access") {
  thread_local int own = 0;
  int* pointer = nullptr;
  together([&] { pointer = &own; });
  assert(*pointer == 0);
}
