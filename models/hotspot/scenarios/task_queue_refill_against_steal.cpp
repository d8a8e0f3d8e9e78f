// Unit: TaskQueue
// A slow thief cannot claim a slot that was emptied and refilled. One queued; pop, push, pop and push against two
// steals.
#include "tasks.hpp"

Queue queue;

int main() {
  push(queue);
  fencepost::hotspot::in_parallel(
      [] {
        pop(queue);
        push(queue);
        pop(queue);
        push(queue);
      },
      [] {
        steal(queue);
        steal(queue);
      });
  drain(queue);
}
