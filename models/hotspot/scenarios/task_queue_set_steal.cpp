// Unit: TaskQueue
// A set's steal() hands out each task once. Three queues, two with a task; one owner's pop against one thief.
#include "tasks.hpp"

Queue queues[3];
GenericTaskQueueSet<Queue, mtGC> set(3);

void thief() {
  Task task;
  if (set.steal(2, task)) take(&work[task]);
}

int main() {
  for (uint i = 0; i < 3; ++i) set.register_queue(i, &queues[i]);
  push(queues[0]);
  push(queues[1]);
  fencepost::hotspot::in_parallel([] { pop(queues[0]); }, thief);
  guarantee(set.tasks() <= 1, "one task at least was taken");
  pop(queues[0]);
  drain(queues[1]);
}
