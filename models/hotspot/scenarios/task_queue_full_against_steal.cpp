// Unit: TaskQueue
// A push never overwrites a task that is still queued. A full queue; two pushes against two steals.
#include "tasks.hpp"

Queue queue;

int main() {
  push(queue);
  push(queue);
  fencepost::hotspot::in_parallel(
      [] {
        try_push(queue);
        try_push(queue);
      },
      [] {
        steal(queue);
        steal(queue);
      });
  drain(queue);
}
