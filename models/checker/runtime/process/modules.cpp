#include "models/checker/runtime/process/modules.hpp"

#include <link.h>

#include <algorithm>
#include <array>

#include "models/checker/runtime/process/stubs.hpp"

namespace fencepost::checker {
namespace {

#if defined(__x86_64__)
constexpr unsigned kJumpSlot = R_X86_64_JUMP_SLOT;
constexpr std::array<unsigned, 3> kFunctionRelocations = {kJumpSlot, R_X86_64_GLOB_DAT, R_X86_64_64};
#else
constexpr unsigned kJumpSlot = R_AARCH64_JUMP_SLOT;
constexpr std::array<unsigned, 3> kFunctionRelocations = {kJumpSlot, R_AARCH64_GLOB_DAT, R_AARCH64_ABS64};
#endif

void read_dynamic_section(const Elf64_Dyn* dynamic, Address bias, Module& module) {
  std::array<Address, DT_NUM> tags{};
  for (; dynamic->d_tag != DT_NULL; ++dynamic) {
    if (dynamic->d_tag < DT_NUM) tags[static_cast<std::size_t>(dynamic->d_tag)] = dynamic->d_un.d_ptr;
  }
  // The dynamic linker has added the bias to the addresses of the tables that it uses itself, and to no others.
  module.initializers = {pointer_to<Address>(bias + tags[DT_INIT_ARRAY]), tags[DT_INIT_ARRAYSZ] / sizeof(Address)};
  module.finalizers = {pointer_to<Address>(bias + tags[DT_FINI_ARRAY]), tags[DT_FINI_ARRAYSZ] / sizeof(Address)};
  for (const auto& [table, size] : {std::pair{tags[DT_RELA], tags[DT_RELASZ]}, {tags[DT_JMPREL], tags[DT_PLTRELSZ]}}) {
    for (const Elf64_Rela& relocation : std::span(pointer_to<Elf64_Rela>(table), size / sizeof(Elf64_Rela))) {
      const auto type = static_cast<unsigned>(ELF64_R_TYPE(relocation.r_info));
      if (std::ranges::count(kFunctionRelocations, type) == 0) continue;
      const Elf64_Sym& symbol = pointer_to<Elf64_Sym>(tags[DT_SYMTAB])[ELF64_R_SYM(relocation.r_info)];
      const unsigned kind = ELF64_ST_TYPE(symbol.st_info);
      Address* slot = pointer_to<Address>(bias + relocation.r_offset);
      // Lazily bound slots are the dynamic linker's to keep.
      if (type == kJumpSlot) module.data.begin = std::max(module.data.begin, address_of(slot + 1));
      // A weak reference has no type if the library that the module was linked against lacked the function.
      const bool is_function = type == kJumpSlot || kind == STT_FUNC || kind == STT_GNU_IFUNC ||
                               (kind == STT_NOTYPE && symbol.st_shndx == SHN_UNDEF);
      if (!is_function || *slot == 0) continue;
      module.links.push_back({pointer_to<char>(tags[DT_STRTAB]) + symbol.st_name, slot, symbol.st_shndx == SHN_UNDEF});
    }
  }
}

Module read_module(const dl_phdr_info& info) {
  Module module;
  const Elf64_Dyn* dynamic = nullptr;
  for (const Elf64_Phdr& header : std::span(info.dlpi_phdr, info.dlpi_phnum)) {
    const Range range{info.dlpi_addr + header.p_vaddr, info.dlpi_addr + header.p_vaddr + header.p_memsz};
    if (header.p_type == PT_LOAD) module.image = {module.image.end == 0 ? range.begin : module.image.begin, range.end};
    if (header.p_type == PT_LOAD && (header.p_flags & PF_X) != 0) module.code = range;
    if (header.p_type == PT_LOAD && (header.p_flags & PF_W) != 0) module.data = range;
    if (header.p_type == PT_GNU_RELRO) module.relocated = range;
    if (header.p_type == PT_DYNAMIC) dynamic = pointer_to<Elf64_Dyn>(range.begin);
    if (header.p_type == PT_TLS) {
      module.thread_local_image = {pointer_to(range.begin), header.p_filesz};
      module.thread_local_size = header.p_memsz;
      module.thread_local_offset = static_cast<std::ptrdiff_t>(address_of(info.dlpi_tls_data) - thread_pointer());
    }
  }
  module.data.begin = std::max(module.data.begin, module.relocated.end);
  if (dynamic != nullptr) read_dynamic_section(dynamic, info.dlpi_addr, module);
  return module;
}

constexpr std::array<std::string_view, 3> kCxxLibraries = {"/libstdc++.so", "/libc++.so", "/libc++abi.so"};

template <bool kOfProgram>
std::vector<Module> read_modules() {
  std::vector<Module> modules;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* found) {
        const std::string_view name = info->dlpi_name;
        const bool is_programs = name.empty() || std::ranges::any_of(kCxxLibraries, [&](std::string_view library) {
                                   return name.find(library) != std::string_view::npos;
                                 });
        // The kernel's own module has a name but no file, and no links.
        if (is_programs ? kOfProgram : !kOfProgram && name.find('/') != std::string_view::npos) {
          static_cast<std::vector<Module>*>(found)->push_back(read_module(*info));
        }
        return 0;
      },
      &modules);
  return modules;
}

}  // namespace

const std::vector<Module>& program_modules() {
  static const std::vector<Module> kModules = read_modules<true>();
  return kModules;
}

std::vector<Module> other_modules() { return read_modules<false>(); }

}  // namespace fencepost::checker
