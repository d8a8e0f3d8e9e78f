// Unit: GlobalCounter
// One writer's grace period does not cut another's short. Two writers against a reader with two critical sections.
#include "utilities/globalCounter.cpp"
#include "utilities/globalCounter.inline.hpp"
#include "versions.hpp"

Versions versions[2];

void reader() {
  for (const Versions& each : versions) {
    GlobalCounter::CriticalSection section(Thread::current());
    each.read();
  }
}

int main() {
  fencepost::hotspot::in_parallel([] { versions[0].replace(GlobalCounter::write_synchronize); },
                                  [] { versions[1].replace(GlobalCounter::write_synchronize); }, reader);
}
