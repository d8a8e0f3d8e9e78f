/* No scenario includes this. Not a site: atomic_thread_fence(memory_order_acquire). */
#pragma once

#include <stdatomic.h>

static inline void full_fence(void) { atomic_thread_fence(memory_order_seq_cst); }
