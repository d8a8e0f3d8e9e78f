#pragma once

#include "queues.hpp"
#include "utilities/lockFreeQueue.inline.hpp"

struct Queue : LockFreeQueue<Node, &Node::next_ptr> {
  Node* pop() {
    for (;;) {
      const auto result = try_pop();
      if (result.first == LockFreeQueuePopStatus::success) return result.second;
    }
  }
};
