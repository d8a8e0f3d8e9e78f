// Unit: TaskQueue
// Thieves agree with each other and with the owner. Two queued; two pops against two thieves.
#include "tasks.hpp"

Queue queue;

int main() {
  push(queue);
  push(queue);
  fencepost::hotspot::in_parallel(
      [] {
        pop(queue);
        pop(queue);
      },
      [] { steal(queue); }, [] { steal(queue); });
  drain(queue);
}
