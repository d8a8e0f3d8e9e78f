/* ck_stack and liburcu's inline operations compile only as C. Link-time optimisation inlines them again.
 * A stack is 64 bytes aligned to 64. Both libraries link nodes through their first word. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

void ck_init(void* stack);
void ck_push(void* stack, void* node);
void* ck_pop(void* stack);
void* ck_take_all(void* stack);

void urcu_init(void* stack);
void urcu_push(void* stack, void* node);
void* urcu_pop(void* stack);
void* urcu_take_all(void* stack);

#ifdef __cplusplus
}
#endif
