// Unit: TaskQueue
// The last task goes to one thread. One queued; a pop against a steal.
#include "tasks.hpp"

Queue queue;

int main() {
  push(queue);
  fencepost::hotspot::in_parallel([] { pop(queue); }, [] { steal(queue); });
  drain(queue);
}
