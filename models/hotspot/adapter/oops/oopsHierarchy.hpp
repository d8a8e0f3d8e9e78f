// Java objects, as far as the task queue's header names them.
#pragma once

#include "utilities/align.hpp"

class oopDesc {};
using oop = oopDesc*;
enum class narrowOop : uint32_t {};

template <class T>
oop cast_to_oop(T value) {
  return (oop)value;
}
