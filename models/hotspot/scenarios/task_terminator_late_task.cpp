// Unit: TaskTerminator
// Nobody leaves while a task is queued or running. Two workers, one of which adds a task. One early wake-up each.
#include "termination.hpp"

TaskTerminator terminator(2, &tasks);

int main() {
  fencepost::hotspot::in_parallel(
      [] {
        tasks.add();
        work_until_done(terminator, 0, 1, 1);
      },
      [] { work_until_done(terminator, 1, 1, 1); });
  terminator.reset_for_reuse();
}
