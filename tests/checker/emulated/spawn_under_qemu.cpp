// Preloaded into the AArch64 command under qemu, to do what binfmt_misc would: start AArch64 programs under qemu too.
#include <dlfcn.h>
#include <elf.h>
#include <spawn.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <vector>

namespace {

// The compilers that the command starts are the host's.
[[gnu::constructor]] void stay_out_of_children() { unsetenv("LD_PRELOAD"); }

bool is_for_aarch64(const char* file) {
  Elf64_Ehdr header{};
  std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof header);
  return std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine == EM_AARCH64;
}

}  // namespace

int posix_spawnp(pid_t* child, const char* file, const posix_spawn_file_actions_t* actions,
                 const posix_spawnattr_t* attributes, char* const* arguments, char* const* environment) {
  std::vector<char*> words;
  if (is_for_aarch64(file)) words.push_back(std::getenv("FENCEPOST_QEMU"));
  for (; *arguments != nullptr; ++arguments) words.push_back(*arguments);
  words.push_back(nullptr);
  auto* const spawn = reinterpret_cast<decltype(&posix_spawnp)>(dlsym(RTLD_NEXT, "posix_spawnp"));
  return spawn(child, words.front(), actions, attributes, words.data(), environment);
}
