// HotSpot's allocation classes, all on the C heap and with no tracking.
#pragma once

#include "utilities/globalDefinitions.hpp"

enum class MemTag { mtNone, mtGC, mtInternal, mtSynchronizer, mtThread, mtClass, mtCode, mtCompiler, mtTest, mtOther };
using enum MemTag;
using MEMFLAGS = MemTag;

class AllStatic {};
class StackObj {};
class ResourceObj {};
class AnyObj {};
class ResourceMark {};
template <MemTag>
class CHeapObj {};

#define NEW_C_HEAP_ARRAY(Type, count, tag) static_cast<Type*>(malloc((count) * sizeof(Type)))
#define FREE_C_HEAP_ARRAY(Type, array) ::free(array)

inline char* resource_allocate_bytes(size_t size) { return static_cast<char*>(malloc(size)); }
inline void resource_free_bytes(char* bytes, size_t) { free(bytes); }

template <class E>
struct ArrayAllocator {
  static E* allocate(size_t count, MemTag) { return static_cast<E*>(calloc(count, sizeof(E))); }
  static void free(E* array, size_t = 0) { ::free(array); }
};

template <class E>
using MallocArrayAllocator = ArrayAllocator<E>;
