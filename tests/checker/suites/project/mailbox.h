#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Hands one letter from one thread to another. `order` is that of the flag's store. */
void post(int letter, int order);
/* The letter, or -1 if there is none yet. */
int collect(void);
/* Counts with an instruction that the checker cannot see. */
void count_in_assembly(void);

#ifdef __cplusplus
}
#endif
