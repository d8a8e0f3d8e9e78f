#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <iostream>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace fencepost::testing {

// The median wall time of each run, in nanoseconds for each of the `operations` that one call makes. The runs take
// turns, so that all meet the same noise.
inline std::vector<double> medians_ns(std::size_t operations, const std::vector<std::function<void()>>& runs,
                                      std::size_t rounds = 5) {
  std::vector<std::vector<double>> times(runs.size());
  for (std::size_t turn = 0; turn < rounds * runs.size(); ++turn) {
    const auto start = std::chrono::steady_clock::now();
    runs[turn % runs.size()]();
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    times[turn % runs.size()].push_back(time.count() / static_cast<double>(operations));
  }
  std::vector<double> medians;
  for (auto& of_run : times) {
    std::ranges::sort(of_run);
    medians.push_back(of_run[rounds / 2]);
  }
  return medians;
}

template <class Run>
double median_ns(std::size_t operations, Run run, std::size_t rounds = 5) {
  return medians_ns(operations, {std::ref(run)}, rounds)[0];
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
