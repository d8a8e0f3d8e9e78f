#include "models/checker/runtime/execution/globals_backup.hpp"

#include <algorithm>
#include <cstring>

#include "models/checker/runtime/process/modules.hpp"
#include "models/checker/runtime/process/system.hpp"

namespace fencepost::checker {

void GlobalsBackup::take(bool on_demand) {
  page_size_ = static_cast<Address>(getpagesize());
  std::size_t size = 0;
  for (const Module& module : program_modules()) size += module.data.size() + 2 * page_size_;
  // The signal handler must not allocate, so reserve all that it could need.
  pages_.reserve(size / page_size_);
  void* copies = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(copies != MAP_FAILED, "fencepost: mmap");
  free_copy_ = static_cast<std::byte*>(copies);

  for (const Module& module : program_modules()) {
    const Address first = module.data.begin & ~(page_size_ - 1);
    if (on_demand) {
      require(mprotect(pointer_to(first), module.data.end - first, PROT_READ) == 0, "fencepost: mprotect");
    } else {
      for (Address page = first; page < module.data.end; page += page_size_) save_page(page);
    }
  }
}

bool GlobalsBackup::save_page(Address address) {
  const Address page = address & ~(page_size_ - 1);
  for (const Module& module : program_modules()) {
    const Range range{std::max(page, module.data.begin), std::min(page + page_size_, module.data.end)};
    if (range.begin >= range.end) continue;
    if (pages_.size() == pages_.capacity()) return false;
    require(mprotect(pointer_to(page), page_size_, PROT_READ | PROT_WRITE) == 0, "fencepost: mprotect");
    std::memcpy(free_copy_, pointer_to(range.begin), range.size());
    pages_.push_back({range, free_copy_});
    free_copy_ += page_size_;
    return true;
  }
  return false;
}

bool GlobalsBackup::covers(Address address) const {
  return std::ranges::any_of(program_modules(), [&](const Module& module) {
    return ((module.data.begin ^ address) < page_size_) || ((module.data.end - 1) ^ address) < page_size_ ||
           module.data.contains(address);
  });
}

void GlobalsBackup::restore_pages(std::size_t first) {
  for (const Page& page : std::span(pages_).subspan(first)) {
    std::memcpy(pointer_to(page.range.begin), page.copy, page.range.size());
  }
}

void GlobalsBackup::restore_words(std::size_t first) {
  for (; words_.size() > first; words_.pop_back()) {
    *pointer_to<std::uint64_t>(words_.back().address) = words_.back().value;
  }
}

}  // namespace fencepost::checker
