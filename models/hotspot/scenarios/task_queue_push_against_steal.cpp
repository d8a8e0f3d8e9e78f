// Unit: TaskQueue
// A stolen task comes with what was written before its push. Two pushes and a pop against two thieves.
#include "tasks.hpp"

Queue queue;

int main() {
  fencepost::hotspot::in_parallel(
      [] {
        push(queue);
        push(queue);
        pop(queue);
      },
      [] { steal(queue); }, [] { steal(queue); });
  drain(queue);
}
