// List elements for the stack and the queues.
#pragma once

#include "fencepost/scenario.hpp"

/// Both counters are plain, so a hand-over that orders too little is a data race.
struct Node {
  static Node* volatile* next_ptr(Node& node) { return &node.next; }

  Node* volatile next = nullptr;
  int given = 0;
  int taken = 0;
};

inline Node& give(Node& node) {
  ++node.given;
  return node;
}

inline Node* take(Node* node) {
  if (node == nullptr) return nullptr;
  guarantee(node->taken < node->given, "an element is handed out once");
  ++node->taken;
  return node;
}

inline void take_list(Node* node) {
  while (take(node) != nullptr) node = node->next;
}

template <int kCount>
void expect_all_taken(const Node (&nodes)[kCount]) {
  for (const Node& node : nodes) guarantee(node.taken == node.given, "no element is lost");
}
