// Unit: SuspendibleThreadSet
// No wake-up is left over for the next pause. Two pauses against a worker that yields, and leaves for a while.
#include "suspendible.hpp"

void worker() {
  SuspendibleThreadSetJoiner joiner;
  ++worker_data[0];
  joiner.yield();
  ++worker_data[0];
  {
    SuspendibleThreadSetLeaver leaver;
  }
  ++worker_data[0];
}

int main() {
  SuspendibleThreadSet_init();
  fencepost::hotspot::in_parallel(
      [] {
        pause_workers();
        pause_workers();
      },
      worker);
}
