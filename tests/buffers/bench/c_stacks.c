#define _LGPL_SOURCE /* liburcu's inline operations, rather than calls into the library. */
#include "c_stacks.h"

#include <ck_stack.h>
#include <urcu/lfstack.h>

_Static_assert(sizeof(ck_stack_t) <= 64 && sizeof(struct cds_lfs_stack) <= 64, "a stack fits its storage");

void ck_init(void* stack) { ck_stack_init(stack); }
void ck_push(void* stack, void* node) { ck_stack_push_mpmc(stack, node); }
void* ck_pop(void* stack) { return ck_stack_pop_mpmc(stack); }
void* ck_take_all(void* stack) { return ck_stack_batch_pop_upmc(stack); }

void urcu_init(void* stack) { cds_lfs_init(stack); }
void urcu_push(void* stack, void* node) { cds_lfs_push((struct cds_lfs_stack*)stack, node); }
/* Its other safe pop forbids reusing a node before a grace period. */
void* urcu_pop(void* stack) { return cds_lfs_pop_blocking(stack); }
void* urcu_take_all(void* stack) { return __cds_lfs_pop_all((struct cds_lfs_stack*)stack); }
