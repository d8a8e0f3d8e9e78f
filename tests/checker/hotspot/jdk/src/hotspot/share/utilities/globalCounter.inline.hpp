// Grace periods, by a count of each thread's open critical sections.
#pragma once

#include "runtime/thread.hpp"

struct GlobalCounter : AllStatic {
  static void write_synchronize();

  static uintx depth_relaxed(Thread* thread) { return Atomic::load(thread->get_rcu_counter()); }

  static uintx depth_acquire(Thread* thread) { return Atomic::load_acquire(thread->get_rcu_counter()); }

  class CriticalSection : StackObj {
   public:
    explicit CriticalSection(Thread* thread) : _depth(thread->get_rcu_counter()) {
      Atomic::release_store_fence(_depth, *_depth + 1);
    }

    ~CriticalSection() {
      assert(*_depth > 0, "in a critical section");
      Atomic::release_store(_depth, *_depth - 1);
    }

   private:
    volatile uintx* const _depth;
  };
};
