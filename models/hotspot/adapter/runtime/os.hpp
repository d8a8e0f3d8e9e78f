// Pausing, yielding and sleeping order nothing, and the checker tries every schedule anyway.
#pragma once

#include "utilities/globalDefinitions.hpp"

inline int SpinPause() { return 0; }

namespace os {

inline void naked_yield() {}
inline void naked_short_sleep(jlong) {}
inline void naked_short_nanosleep(jlong) {}
inline double elapsedTime() { return 0; }

}  // namespace os
