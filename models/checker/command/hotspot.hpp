// fencepost hotspot: checks a JDK's own concurrency code.
#pragma once

#include <string>

#include "models/checker/hotspot/review.hpp"

namespace fencepost::checker {

/// A verdict, or why there is none.
std::string result_of(const UnitReview& unit);

std::string to_text(const Review& review);
std::string to_markdown(const Review& review);

struct HotspotOptions : ReviewRequest {
  bool json = false;
  bool markdown = false;
};

/// Reviews and prints. Returns the exit code.
int run_hotspot(HotspotOptions options);

}  // namespace fencepost::checker
