// HotSpot's barriers, each as the weakest C++ fence that includes it.
#pragma once

#include "memory/allocation.hpp"

class OrderAccess : AllStatic {
 public:
  FENCEPOST_INLINE static void loadload() { __atomic_thread_fence(__ATOMIC_ACQUIRE); }
  FENCEPOST_INLINE static void loadstore() { __atomic_thread_fence(__ATOMIC_ACQUIRE); }
  FENCEPOST_INLINE static void acquire() { __atomic_thread_fence(__ATOMIC_ACQUIRE); }
  FENCEPOST_INLINE static void storestore() { __atomic_thread_fence(__ATOMIC_RELEASE); }
  FENCEPOST_INLINE static void release() { __atomic_thread_fence(__ATOMIC_RELEASE); }
  FENCEPOST_INLINE static void storeload() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
  FENCEPOST_INLINE static void fence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

  /// C++'s model, like POWER, is not multi-copy atomic. CPU_MULTI_COPY_ATOMIC stays undefined for the same reason.
  FENCEPOST_INLINE static void loadload_for_IRIW() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
};
