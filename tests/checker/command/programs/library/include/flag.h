#pragma once

#include <stdatomic.h>

static inline void raise_flag(atomic_int* flag) { atomic_store_explicit(flag, 1, memory_order_release); }
static inline int is_raised(atomic_int* flag) { return atomic_load_explicit(flag, memory_order_acquire); }
