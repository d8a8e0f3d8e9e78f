// Unit: TaskTerminator
// The last offer wakes the spin master and every sleeper. Three workers with no tasks, and no early wake-ups.
#include "termination.hpp"

TaskTerminator terminator(3, &tasks);

int main() {
  fencepost::hotspot::in_parallel([] { work_until_done(terminator, 0, 0, 0); },
                                  [] { work_until_done(terminator, 1, 0, 0); },
                                  [] { work_until_done(terminator, 2, 0, 0); });
}
