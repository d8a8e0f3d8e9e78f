// The flags that the bundled units read. A scenario may set them before it starts its threads.
#pragma once

#include "utilities/globalDefinitions.hpp"

inline uintx ConcGCYieldTimeout = 0;
inline uintx WorkStealingHardSpins = 0;
inline uintx WorkStealingSpinToYieldRatio = 0;
inline uintx WorkStealingYieldsBeforeSleep = 1;
inline uintx WorkStealingSleepMillis = 1;
inline bool ZapStackSegments = false;
