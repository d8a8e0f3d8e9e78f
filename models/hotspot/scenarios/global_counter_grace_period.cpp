// Unit: GlobalCounter
// write_synchronize() outlasts every reader of the old version. Two replacements against a Java and a non-Java reader.
#include "utilities/globalCounter.cpp"
#include "utilities/globalCounter.inline.hpp"
#include "versions.hpp"

Versions versions;

void reader() {
  GlobalCounter::CriticalSection section(Thread::current());
  versions.read();
}

void writer() {
  versions.replace(GlobalCounter::write_synchronize);
  versions.replace(GlobalCounter::write_synchronize);
}

int main() { fencepost::hotspot::in_parallel(writer, reader, reader); }
