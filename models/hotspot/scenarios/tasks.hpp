// A task queue with four slots, whose tasks must each be run once.
//
// Assumes: gc/shared/taskqueue.inline.hpp, _elems: a task is copied with relaxed atomics. pop_global() reads its slot
//   before it has won it, which for a plain type is a data race in C++.
#pragma once

#include "gc/shared/taskqueue.inline.hpp"
#include "nodes.hpp"

using Task = fencepost::hotspot::RelaxedSlot;

/// Hides the differences between releases.
template <class Base = GenericTaskQueue<Task, mtGC, 4>>
struct QueueOf : Base {
  QueueOf() {
    if constexpr (requires(Base& base) { base.initialize(); }) this->initialize();
  }

  bool steal(Task& task) {
    const auto result = this->pop_global(task);
    if constexpr (requires { decltype(result)::Success; }) {
      return result == decltype(result)::Success;
    } else {
      return result;
    }
  }
};
using Queue = QueueOf<>;

inline Node work[8];
inline int tasks_made = 0;

/// Returns false if the queue is full.
inline bool try_push(Queue& queue) {
  Node& node = give(work[++tasks_made]);
  if (queue.push(tasks_made)) return true;
  take(&node);
  return false;
}

inline void push(Queue& queue) { guarantee(try_push(queue), "the queue has room"); }

inline bool pop(Queue& queue) {
  Task task;
  return queue.pop_local(task) && take(&work[task]);
}

inline void steal(Queue& queue) {
  Task task;
  if (queue.steal(task)) take(&work[task]);
}

inline void drain(Queue& queue) {
  while (pop(queue)) continue;
  queue.assert_empty();
  expect_all_taken(work);
}
