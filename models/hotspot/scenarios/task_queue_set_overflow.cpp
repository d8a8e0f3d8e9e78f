// Unit: TaskQueue
// A task that finds the queue full goes to the overflow stack. A set of two queues; three pushes against one thief.
#include "tasks.hpp"

using Overflowing = QueueOf<OverflowTaskQueue<Task, mtGC, 4>>;

Overflowing queues[2];
GenericTaskQueueSet<Overflowing, mtGC> set(2);

void owner() {
  for (int task = 1; task <= 3; ++task) {
    give(work[task]);
    queues[0].push(task);
  }
}

void thief() {
  Task task;
  if (set.steal(1, task)) take(&work[task]);
}

int main() {
  for (uint i = 0; i < 2; ++i) set.register_queue(i, &queues[i]);
  fencepost::hotspot::in_parallel(owner, thief);
  for (Task task; queues[0].pop_overflow(task) || queues[0].pop_local(task);) take(&work[task]);
  guarantee(queues[0].is_empty(), "all is drained");
  expect_all_taken(work);
}
