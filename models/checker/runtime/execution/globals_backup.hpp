// Puts the program's global data back as it was before each execution.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "models/checker/runtime/process/layout.hpp"

namespace fencepost::checker {

/// Pages are saved as they are first written, which write protection reveals. So an execution pays for the data that
/// the program changes, and not for all that it has.
class GlobalsBackup {
 public:
  /// Without `on_demand` all pages are saved at once, which spares a debugger the signals.
  void take(bool on_demand);

  /// For the handler of SIGSEGV. Returns whether the fault was a first write, which can now be repeated.
  bool save_page(Address address);

  [[nodiscard]] bool covers(Address address) const;

  /// Call before a write to memory that the program did not allocate and that is not covered: that of a test
  /// framework, for one.
  void save_word(Address word) {
    const std::uint64_t value = *pointer_to<std::uint64_t>(word);
    *pointer_to<volatile std::uint64_t>(word) = value;  // Read-only memory must fault now, and not when it is restored.
    words_.push_back({word, value});
  }

  /// Visits all the memory outside the threads' own that the program may have written.
  void for_each_written(const auto& visit) const {
    for (const Page& page : pages_) visit(page.range);
    for (const Word& word : words_) visit(Range{word.address, word.address + sizeof word.value});
  }

  template <class Archive>
  void transfer(Archive& archive) {
    std::size_t pages = pages_.size();
    std::size_t words = words_.size();
    archive.values(pages, words);
    if (Archive::kLoads || Archive::kResets) {
      restore_pages(pages);
      restore_words(words);
    }
    for (std::size_t i = 0; i < pages; ++i) archive.memory(pages_[i].range);
    for (const Word& word : words_) archive.values(*pointer_to<std::uint64_t>(word.address));
  }

 private:
  struct Page {
    Range range;
    std::byte* copy;
  };
  struct Word {
    Address address;
    std::uint64_t value;
  };

  // Each leaves so many as they are.
  void restore_pages(std::size_t first);
  void restore_words(std::size_t first);

  std::vector<Page> pages_;
  std::vector<Word> words_;
  std::byte* free_copy_ = nullptr;
  Address page_size_ = 0;
};

}  // namespace fencepost::checker
