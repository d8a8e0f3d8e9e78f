// Programs whose IR differs from their source, in ways that could add an access, hide one or drop a branch.
#include <algorithm>
#include <climits>
#include <memory>
#include <vector>

#include "cases.hpp"
#include "task.hpp"

int data;
int result;

Task read_if(const std::atomic<bool>& ready) {
  if (ready && data != 0) result = 1;
  co_return;
}
CASE(guarded_read_in_a_coroutine, "verified") {
  std::atomic<bool> ready{false};
  together([&] { data = 1, ready = true; }, [&] { read_if(ready); });
}
CASE(unguarded_read_in_a_coroutine, "data-race") {
  const std::atomic<bool> ready{true};
  together([&] { data = 1; }, [&] { read_if(ready); });
}

CASE(unevaluated_operands, "verified") {
  static char* pointer;
  together([] { data = 1, pointer = nullptr; },
           [] {
             [[assume(data >= 0 && data < 2)]];
             __builtin_assume(data >= 0);
             result = __builtin_constant_p(data + 1) + static_cast<int>(__builtin_object_size(pointer, 2));
           });
}

// Clang splits these runs, since three bytes make no integer.
template <class Byte>
struct ThreeFields {
  Byte first : 8, second : 8, third : 8;
  char other;
};

CASE(volatile_bit_fields, "data-race") {
  ThreeFields<volatile unsigned char> fields{};
  together([&] { fields.first = 1; }, [&] { fields.third = 1; });
}
CASE(volatile_bit_field_and_a_member, "verified") {
  ThreeFields<volatile unsigned char> fields{};
  together([&] { fields.third = 1; }, [&] { fields.other = 1; });
}

ThreeFields<unsigned char> three_fields;
[[gnu::nodebug]] void set_first() { three_fields.first = 1; }
const auto set_third = []() __attribute__((nodebug)) { three_fields.third = 1; };
CASE(bit_fields_without_debug_information, "data-race") { together(set_first, set_third); }

struct Padded {
  char small;
  int large;
};
Padded with_padding_of(int byte, int large) {
  Padded value;
  std::memset(&value, byte, sizeof value);
  value.small = 1;
  value.large = large;
  return value;
}
CASE(wait_ignores_padding, "deadlock") {
  std::atomic<Padded> value{with_padding_of(0x11, 2)};
  value.wait(with_padding_of(0x22, 2));
}
CASE(wait_heeds_the_rest, "verified") {
  std::atomic<Padded> value{with_padding_of(0, 2)};
  value.wait(with_padding_of(0, 2 + (1 << 24)));
}
// libstdc++ ignores padding here from version 13 on. Before that it compares it, as libc++ 19 does.
CASE(cas_and_padding, "assertion") {
  std::atomic<Padded> value{with_padding_of(0x11, 2)};
  Padded expected;
  std::memset(&expected, 0x22, sizeof expected);
  expected.small = 1;
  expected.large = 2;
  assert(value.compare_exchange_strong(expected, Padded{}));
}

struct Tagged {
  void* pointer = nullptr;
  unsigned tag = 0;
};
struct Packed {
  unsigned long address : 48, tag : 12;
};
template <class Value>
void count_by_loading_afresh() {
  std::atomic<Value> head{};
  const auto count = [&] {
    for (;;) {
      Value old = head.load();
      Value next{};
      next.tag = old.tag + 1;
      if (head.compare_exchange_strong(old, next)) break;
    }
  };
  together(count, count);
  assert(head.load().tag == 2);
}
CASE(tagged_pointer_loaded_afresh, "verified") { count_by_loading_afresh<Tagged>(); }
CASE(packed_pointer_loaded_afresh, "verified") { count_by_loading_afresh<Packed>(); }

CASE(new_variable_is_not_zero, "invalid-access") {
  Padded never_set;
  assert(never_set.large == 0);
}

CASE(failed_cas_updates_a_long_double, "verified") {
  std::atomic<long double> total{0};
  const auto add = [&] {
    long double old = 7;
    while (!total.compare_exchange_weak(old, old + 1)) {
    }
  };
  together(add, add);
  assert(total == 2);
}

CASE(find_among_integers, "verified") {
  std::vector<int> numbers{1, 2, 3};
  together([&] { assert(std::find(numbers.begin(), numbers.end(), 2) == numbers.begin() + 1); },
           [&] { numbers[2] = 4; });
}
CASE(find_beside_a_change, "data-race") {
  std::vector<int> numbers{1, 2, 3};
  together([&] { result = *std::find(numbers.begin(), numbers.end(), 2); }, [&] { numbers[0] = 4; });
}

CASE(align_in_a_buffer, "verified") {
  alignas(8) char buffer[16];
  void* place = buffer + 1;
  std::size_t room = 15;
  assert(std::align(8, 9, place, room) == nullptr && room == 15);
  assert(std::align(8, 8, place, room) == buffer + 8 && place == buffer + 8 && room == 8);
}

[[gnu::nonnull]] void insist_on(const int* pointer) { assert(pointer != nullptr); }
CASE(broken_promise_of_no_null, "assertion") {
  std::atomic<int*> slot{nullptr};
  together([&] { slot = &data; }, [&] { insist_on(slot); });
}

CASE(signed_overflow_wraps, "assertion") {
  std::atomic<int> number{0};
  together([&] { number = INT_MAX; },
           [&] {
             const int seen = number;
             assert(seen + 1 > seen);
           });
}
