// Unit: TaskQueue
// The owner's fast path never takes a stolen task. Two queued; a pop against a thief that steals twice.
#include "tasks.hpp"

Queue queue;

int main() {
  push(queue);
  push(queue);
  fencepost::hotspot::in_parallel([] { pop(queue); },
                                  [] {
                                    steal(queue);
                                    steal(queue);
                                  });
  drain(queue);
}
