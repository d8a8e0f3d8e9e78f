#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <iostream>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace fencepost::testing {

// The median wall time of `rounds` calls of run(), in nanoseconds for each of the `operations` that one call makes.
template <class Run>
double median_ns(std::size_t operations, Run run, std::size_t rounds = 5) {
  std::vector<double> times;
  for (std::size_t round = 0; round < rounds; ++round) {
    const auto start = std::chrono::steady_clock::now();
    run();
    times.push_back(std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times[rounds / 2] / static_cast<double>(operations);
}

// A benchmark's result, in the form that ci/bench reads.
class RatioTable {
 public:
  explicit RatioTable(std::string component) : component_(std::move(component)) {}

  // `ours` and `theirs` are costs in `unit`, so the ratio is theirs / ours and higher is better.
  void add(const std::string& name, const std::string& peer, double ours, double theirs,
           std::optional<double> target = std::nullopt, const std::string& unit = "ns") {
    rows_.push_back({{"component", component_},
                     {"name", name},
                     {"peer", peer},
                     {"ratio", theirs / ours},
                     {"target", target ? nlohmann::ordered_json(*target) : nullptr},
                     {"ours", ours},
                     {"theirs", theirs},
                     {"unit", unit}});
  }

  void print() const { std::cout << rows_.dump(1) << '\n'; }

 private:
  std::string component_;
  nlohmann::ordered_json rows_ = nlohmann::ordered_json::array();
};

}  // namespace fencepost::testing
