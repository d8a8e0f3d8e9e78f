// Workers and a pause that share plain data, so any overlap is a data race.
#pragma once

#include "fencepost/scenario.hpp"
#include "gc/shared/suspendibleThreadSet.cpp"

inline int worker_data[2];

inline void pause_workers() {
  SuspendibleThreadSet::synchronize();
  for (int& data : worker_data) data = 0;
  SuspendibleThreadSet::desynchronize();
}

inline void work_and_yield(int& data) {
  SuspendibleThreadSetJoiner joiner;
  ++data;
  if (joiner.should_yield()) joiner.yield();
  ++data;
}
