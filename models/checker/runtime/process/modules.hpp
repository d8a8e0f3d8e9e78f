// The loaded modules whose state belongs to the checked program: its executable and its C++ library. The runtime has a
// private copy of libstdc++, and keeps the C library to itself.
#pragma once

#include <elf.h>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "models/checker/runtime/process/layout.hpp"

namespace fencepost::checker {

struct Module {
  /// A word that holds the address of a function, as the dynamic linker filled it in.
  struct Link {
    std::string_view name;
    Address* slot;
    bool imported;
  };

  Range image;  ///< All that was loaded.
  Range code;
  Range relocated;  ///< Read-only once the dynamic linker is done.
  Range data;       ///< All that the program can change.
  std::vector<Link> links;
  std::span<const Address> initializers;
  std::span<const Address> finalizers;
  std::span<const std::byte> thread_local_image;
  std::size_t thread_local_size = 0;
  std::ptrdiff_t thread_local_offset = 0;  ///< From the thread pointer.
};

/// The executable comes first.
const std::vector<Module>& program_modules();
inline const Module& executable() { return program_modules().front(); }

inline bool is_in_cxx_library(Address address) {
  return std::any_of(program_modules().begin() + 1, program_modules().end(),
                     [&](const Module& library) { return library.image.contains(address); });
}

/// All the rest, such as the runtime and the C library.
std::vector<Module> other_modules();

}  // namespace fencepost::checker
