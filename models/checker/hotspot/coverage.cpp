#include "models/checker/hotspot/coverage.hpp"

#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>

#include <memory>

#include "models/checker/support/process.hpp"
#include "models/checker/support/scratch.hpp"
#include "models/checker/toolchain/build.hpp"

namespace fencepost::checker {
namespace {

/// Whether the code from each address up to the next was run.
using Blocks = std::map<std::uint64_t, bool>;

/// Calls visit(header, data, index) for each entry of each section of this type.
void for_each_entry(Elf* elf, unsigned type, const auto& visit) {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header)->sh_type != type) continue;
    Elf_Data* data = elf_getdata(section, nullptr);
    for (int index = 0; index < static_cast<int>(header.sh_size / header.sh_entsize); ++index)
      visit(header, data, index);
  }
}

// Each block starts with a call to the runtime, whose relocation the linker kept. On x86-64 and AArch64 alike, the
// relocated field is the call's last four bytes, and at most one byte of the call comes before it.
Blocks blocks_of(Elf* elf, const BlocksRun& run) {
  Blocks blocks;
  for_each_entry(elf, SHT_RELA, [&](const GElf_Shdr& header, Elf_Data* data, int index) {
    Elf_Scn* symbols = elf_getscn(elf, header.sh_link);
    GElf_Shdr table;
    if (gelf_getshdr(symbols, &table)->sh_type != SHT_SYMTAB) return;
    GElf_Rela call;
    GElf_Sym callee;
    gelf_getrela(data, index, &call);
    gelf_getsym(elf_getdata(symbols, nullptr), static_cast<int>(GELF_R_SYM(call.r_info)), &callee);
    if (std::string_view(elf_strptr(elf, table.sh_link, callee.st_name)).starts_with("__fencepost_reached")) {
      blocks[call.r_offset - 1] = run.has(call.r_offset + 4);
    }
  });
  // A prologue belongs to its function's first block.
  for_each_entry(elf, SHT_SYMTAB, [&](const GElf_Shdr&, Elf_Data* data, int index) {
    GElf_Sym function;
    if (GELF_ST_TYPE(gelf_getsym(data, index, &function)->st_info) != STT_FUNC || function.st_size == 0) return;
    const auto first = blocks.lower_bound(function.st_value);
    const bool was_run = first != blocks.end() && first->first < function.st_value + function.st_size && first->second;
    blocks.emplace(function.st_value, was_run);
  });
  return blocks;
}

Coverage lines_of(Dwarf* dwarf, const Blocks& blocks) {
  std::map<const char*, LinesRun> by_name;
  Dwarf_Die die;
  for (Dwarf_CU* unit = nullptr; dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &die, nullptr) == 0;) {
    Dwarf_Lines* rows = nullptr;
    std::size_t count = 0;
    if (dwarf_getsrclines(&die, &rows, &count) != 0) continue;
    for (std::size_t index = 0; index < count; ++index) {
      Dwarf_Line* row = dwarf_onesrcline(rows, index);
      Dwarf_Addr address = 0;
      int line = 0;
      bool is_end = false;
      dwarf_lineaddr(row, &address);
      dwarf_lineno(row, &line);
      dwarf_lineendsequence(row, &is_end);
      const auto next = blocks.upper_bound(address);
      if (!is_end && next != blocks.begin())
        by_name[dwarf_linesrc(row, nullptr, nullptr)][line] |= std::prev(next)->second;
    }
  }
  Coverage coverage;
  for (const auto& [name, lines] : by_name) merge(coverage, {{std::filesystem::weakly_canonical(name), lines}});
  return coverage;
}

}  // namespace

Coverage measure_coverage(const std::filesystem::path& source, std::vector<std::string> flags, SearchRequest request) {
  const ScratchFolder folder;
  request.program = folder / "program";
  flags.emplace_back("-Wl,--emit-relocs");
  build({.sources = {source}, .flags = flags, .output = request.program, .records_coverage = true});
  const SearchResult result = search(request);

  const Descriptor file(open(request.program.c_str(), O_RDONLY | O_CLOEXEC), "open");
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(dwarf_begin(file.number(), DWARF_C_READ), dwarf_end);
  if (!dwarf) return {};
  return lines_of(dwarf.get(), blocks_of(dwarf_getelf(dwarf.get()), result.results->blocks));
}

void merge(Coverage& into, const Coverage& more) {
  for (const auto& [file, lines] : more) {
    for (const auto& [line, was_run] : lines) into[file][line] |= was_run;
  }
}

}  // namespace fencepost::checker
