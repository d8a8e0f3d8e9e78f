// Adds a chunk to a recording so that the file opens whenever the process dies, and whenever the disk fills.
//
// Readers refuse a file that does not end exactly where a chunk does. Linux cuts a write short for a fatal signal only
// between pages, and each of our chunks is a whole number of pages. So the file is whole at each page of these steps:
//
//   1. Append as many empty chunks of one page.            [empty][empty][empty]
//   2. Make the first cover the others, as its padding.    [empty . . . . . . .]
//   3. Write the new chunk's later pages there.            [empty| page | page ]
//   4. Write its first page.                               [ the  new   chunk  ]
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <fencepost/timing/jfr_format.hpp>

namespace fencepost::jfr {

// `empty_chunk(size)` makes a chunk of that size with no events. If a write fails, the file is left as it was.
void append_chunk(const auto& file, std::string_view chunk, const auto& empty_chunk) {
  const std::uint64_t start = file.seek_end();
  const auto write_at = [&](std::size_t offset, std::string_view bytes) {
    file.seek(start + offset);
    file.write(bytes);
  };
  try {
    if (chunk.size() == kPage || start % kPage != 0 || !file.can_overwrite()) return file.write(chunk);
    const std::string one_page = empty_chunk(kPage);
    std::string pages;
    while (pages.size() < chunk.size()) pages += one_page;
    write_at(0, pages);
    write_at(0, std::string_view(empty_chunk(chunk.size())).substr(0, kPage));
    write_at(kPage, chunk.substr(kPage));
    write_at(0, chunk.substr(0, kPage));
  } catch (...) {
    file.truncate(start);
    throw;
  }
}

}  // namespace fencepost::jfr
