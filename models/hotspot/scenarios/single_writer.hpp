// The reader and the writer of SingleWriterSynchronizer's scenarios.
#pragma once

#include "utilities/singleWriterSynchronizer.cpp"
#include "versions.hpp"

inline SingleWriterSynchronizer synchronizer;
inline Versions versions;

inline void read_once() {
  SingleWriterSynchronizer::CriticalSection section(&synchronizer);
  versions.read();
}

inline void replace() {
  versions.replace([] { synchronizer.synchronize(); });
}
