// Stands in for a built-in function of GCC's that Clang lacks, when the user's compiler is GCC. libstdc++ needs it to
// compare atomic structures by value. The pass gives it its body.
#pragma once
#pragma GCC system_header

#ifdef __cplusplus
template <class T>
void __fencepost_clear_padding(T* /*object*/) {}
#define __builtin_clear_padding(object) __fencepost_clear_padding(object)
#endif
