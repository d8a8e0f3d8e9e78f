// Unit: SuspendibleThreadSet
// A pause excludes every joined thread, and all go on after it. One pause against a worker that yields and one that
// only joins and leaves.
#include "suspendible.hpp"

int main() {
  SuspendibleThreadSet_init();
  fencepost::hotspot::in_parallel(
      pause_workers, [] { work_and_yield(worker_data[0]); },
      [] {
        SuspendibleThreadSetJoiner joiner;
        ++worker_data[1];
      });
}
