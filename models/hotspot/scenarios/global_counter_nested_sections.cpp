// Unit: GlobalCounter
// An inner critical section neither ends nor renews the outer one. One replacement against one reader.
#include "utilities/globalCounter.cpp"
#include "utilities/globalCounter.inline.hpp"
#include "versions.hpp"

Versions versions;

void reader() {
  GlobalCounter::CriticalSection outer(Thread::current());
  const int* held = versions.current();
  {
    GlobalCounter::CriticalSection inner(Thread::current());
    versions.read();
  }
  guarantee(*held == Versions::kLive, "the outer section still protects its version");
}

int main() {
  fencepost::hotspot::in_parallel([] { versions.replace(GlobalCounter::write_synchronize); }, reader);
}
