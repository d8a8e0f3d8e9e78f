// Every thread of a scenario, however it was started, has a Thread from the start.
// The main thread is the VM thread. The others are Java and non-Java threads by turns, so both lists are walked.
#pragma once

#include "runtime/atomic.hpp"
#include "runtime/os.hpp"

class Thread {
 public:
  static constexpr int kMost = 8;

  static Thread* at(int index);
  static Thread* current() { return at(current_index()); }
  static int current_index() {
    const int index = gettid() - _main_id;
    guarantee(index < kMost, "the adapter has too few Threads for this scenario");
    return index;
  }

  bool is_VM_thread() const { return this == at(0); }
  bool is_Java_thread() const { return (this - at(0)) % 2 == 1; }
  volatile uintx* get_rcu_counter() { return &_rcu_counter; }

  bool is_suspendible_thread() const { return _suspendible; }
  void set_suspendible_thread() { _suspendible = true; }
  void clear_suspendible_thread() { _suspendible = false; }

 private:
  static inline const pid_t _main_id = gettid();  // The checker numbers the others from there.

  volatile uintx _rcu_counter;
  bool _suspendible;
};

class JavaThread : public Thread {};

inline Thread* Thread::at(int index) {
  static JavaThread all[kMost];
  return &all[index];
}

class JavaThreadIteratorWithHandle {
 public:
  JavaThread* next() { return (_index += 2) < Thread::kMost ? static_cast<JavaThread*>(Thread::at(_index)) : nullptr; }

 private:
  int _index = -1;
};

class NonJavaThread : public Thread {
 public:
  class Iterator {
   public:
    bool end() const { return _index >= kMost; }
    Thread* current() const { return at(_index); }
    void step() { _index += 2; }

   private:
    int _index = 0;
  };
};

class ThreadClosure {
 public:
  virtual void do_thread(Thread* thread) = 0;
};
