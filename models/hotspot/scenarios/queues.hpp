// What LockFreeQueue and its successor NonblockingQueue both promise. `Queue` has push, append, pop and take_all.
#pragma once

#include "nodes.hpp"

inline Node nodes[4];

template <class Queue>
void pop_against_pop(Queue& queue) {
  queue.push(give(nodes[0]));
  queue.push(give(nodes[1]));
  const auto pop = [&] {
    guarantee(take(queue.pop()) != nullptr, "a queue that holds an element is not called empty");
  };
  fencepost::hotspot::in_parallel(pop, pop);
  guarantee(queue.empty() && queue.pop() == nullptr, "both elements are gone");
  expect_all_taken(nodes);
}

template <class Queue>
void push_against_pops(Queue& queue) {
  queue.push(give(nodes[0]));
  const auto pop = [&] { take(queue.pop()); };
  fencepost::hotspot::in_parallel([&] { queue.push(give(nodes[1])); }, pop, pop);
  guarantee(nodes[0].taken == 1, "the oldest element goes first");
  while (take(queue.pop()) != nullptr) continue;
  expect_all_taken(nodes);
}

template <class Queue>
void appends_against_pop(Queue& queue) {
  nodes[0].next = &nodes[3];  // From an earlier life: a pop must not follow it.
  fencepost::hotspot::in_parallel(
      [&] {
        nodes[0].next = nullptr;
        queue.push(give(nodes[0]));
      },
      [&] {
        nodes[1].next = &nodes[2];
        queue.append(give(nodes[1]), give(nodes[2]));
      },
      [&] { guarantee(take(queue.pop()) != &nodes[2], "a list keeps its order"); });
  guarantee(queue.length() >= 2, "at most one element was popped");
  take_list(queue.take_all().first);
  expect_all_taken(nodes);
}
