#include "models/checker/runtime/shadow.hpp"

namespace fencepost::checker {

void Shadow::clear() {
  constexpr std::uint32_t kLastFirstId = 1U << 31U;
  first_id_ += static_cast<std::uint32_t>(records_.size());
  records_.clear();
  begin_tentative(false);
  if (first_id_ < kLastFirstId) return;
  for (auto& [number, page] : pages_) page->cells.fill(0);
  first_id_ = 1;
}

Shadow::Page& Shadow::find_page(Address number) {
  std::unique_ptr<Page>& page = pages_[number];
  if (!page) {
    page = std::make_unique<Page>();
    page->foreign = !layout::kAll.contains(number * kPageSize) && !snapshot_.covers(number * kPageSize);
  }
  return *page;
}

void Shadow::take_back() {
  for (; !undo_.empty(); undo_.pop_back()) {
    const Undo& undo = undo_.back();
    if (undo.cell != nullptr) {
      *undo.cell = undo.id;
    } else {
      record(undo.id) = undo.record;
    }
  }
  tentative_ = false;
}

}  // namespace fencepost::checker
