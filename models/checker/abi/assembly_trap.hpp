// Marks an instruction whose effects the checker cannot see. The command puts these bytes, and then the instruction's
// name as a C string, in front of it. They are an illegal instruction, so the runtime learns if it is reached.
#pragma once

#include <array>

namespace fencepost::checker {

#if defined(__x86_64__)
inline constexpr std::array<unsigned char, 8> kAssemblyTrap = {0x0f, 0x0b, 'f', 'e', 'n', 'c', 'e', 'p'};
#else
inline constexpr std::array<unsigned char, 8> kAssemblyTrap = {0xf5, 0xfe, 0x00, 0x00, 'f', 'e', 'n', 'c'};
#endif

}  // namespace fencepost::checker
