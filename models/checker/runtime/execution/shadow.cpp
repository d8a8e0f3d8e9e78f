#include "models/checker/runtime/execution/shadow.hpp"

namespace fencepost::checker {

void Shadow::clear() {
  constexpr std::uint32_t kLastFirstId = 1U << 31U;
  first_id_ += std::exchange(used_, 0);
  saved_below_ = 0;
  begin_tentative(false);
  if (first_id_ < kLastFirstId) return;
  for (auto& [number, page] : pages_) page->cells.fill(0);
  first_id_ = 1;
}

Shadow::Page& Shadow::find_page(Address number) {
  std::unique_ptr<Page>& page = pages_[number];
  if (!page) {
    page = std::make_unique<Page>();
    page->foreign = !layout::kAll.contains(number * kPageSize) && !globals_.covers(number * kPageSize);
  }
  return *page;
}

void Shadow::grow() {
  capacity_ += capacity_ / 4 + 1024;
  records_.resize(capacity_);
}

void Shadow::undo_to(std::size_t size) {
  for (; undo_.size() > size; undo_.pop_back()) {
    const Undo& undo = undo_.back();
    if (undo.cell != nullptr) {
      *undo.cell = undo.id;
    } else {
      record(undo.id) = undo.record;
    }
  }
}

}  // namespace fencepost::checker
