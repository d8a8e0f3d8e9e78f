#include "precompiled.hpp"
#include "utilities/globalCounter.inline.hpp"
#include "utilities/spinYield.hpp"

static void wait_for(Thread* reader) {
  SpinYield pause;
  while (GlobalCounter::depth_acquire(reader) != 0) pause.wait();
}

void GlobalCounter::write_synchronize() {
  OrderAccess::fence();
  JavaThreadIteratorWithHandle java_threads;
  while (Thread* reader = java_threads.next()) wait_for(reader);
  for (NonJavaThread::Iterator others; !others.end(); others.step()) wait_for(others.current());
}
