/* Lets `fencepost fuzz` choose a program's operations as well as its schedule. Valid as C and as C++. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif
unsigned char __fencepost_input(unsigned char index) __attribute__((__nothrow__));
#ifdef __cplusplus
}
#endif

/* One of 256 bytes that stay the same throughout an execution. Any thread may ask, and asking orders nothing. */
static inline unsigned char fencepost_input(unsigned char index) { return __fencepost_input(index); }
