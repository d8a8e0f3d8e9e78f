// An intrusive Treiber stack.
#pragma once

#include "runtime/atomic.hpp"

template <class Item, Item* volatile* (*link_of)(Item&)>
class LockFreeStack {
 public:
  Item* top() const { return Atomic::load(&_head); }
  bool empty() const { return length() == 0; }
  static void set_next(Item& item, Item* below) { *link_of(item) = below; }

  size_t length() const {
    size_t count = 0;
    for (Item* item = _head; item != nullptr; item = *link_of(*item)) ++count;
    return count;
  }

  void push(Item& item) { prepend(item, item); }

  void prepend(Item& first) {
    Item* last = &first;
    while (*link_of(*last) != nullptr) last = *link_of(*last);
    prepend(first, *last);
  }

  void prepend(Item& first, Item& last) {
    for (;;) {
      Item* const below = top();
      set_next(last, below);
      if (Atomic::cmpxchg(&_head, below, &first) == below) return;
    }
  }

  Item* pop() {
    for (Item* item = top(); item != nullptr; item = top()) {
      if (Atomic::cmpxchg(&_head, item, *link_of(*item)) != item) continue;
      set_next(*item, nullptr);
      return item;
    }
    return nullptr;
  }

  Item* pop_all() { return Atomic::xchg(&_head, nullptr); }

  void discard_all() {
    Atomic::store(&_head, nullptr);
    OrderAccess::storeload();
  }

 private:
  Item* volatile _head = nullptr;
};
