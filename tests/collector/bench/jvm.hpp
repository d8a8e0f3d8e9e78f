// Runs Mutators.java under Shenandoah, and reads its latencies from -Xlog.
#pragma once

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

namespace fencepost::testing {

// In nanoseconds.
struct Latencies {
  std::vector<double> to_safepoint;
  std::vector<double> to_cycle;
};

class Jvm {
 public:
  Jvm(unsigned mutators, unsigned cycles) {
    if (!output_) throw std::system_error(errno, std::generic_category(), "tmpfile");
    std::vector<std::string> words{"java",
                                   "-XX:+UseShenandoahGC",
                                   "-XX:+ExplicitGCInvokesConcurrent",
                                   "-Xms128m",
                                   "-Xmx128m",
                                   "-Xlog:gc,safepoint::timenanos",
                                   std::string(FENCEPOST_SOURCE_DIR) + "/tests/collector/bench/Mutators.java",
                                   std::to_string(mutators),
                                   std::to_string(cycles)};
    std::vector<char*> argv(words.size() + 1);
    std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(output_.get()), STDOUT_FILENO);
    const int error = posix_spawnp(&pid_, "java", &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run java");
  }

  pid_t pid() const { return pid_; }

  // Waits for the JVM to exit.
  Latencies finish() {
    int status = 0;
    if (waitpid(pid_, &status, 0) != pid_ || status != 0 || std::fseek(output_.get(), 0, SEEK_SET) != 0) {
      throw std::runtime_error("java failed; the benchmark needs a JDK with Shenandoah");
    }
    std::vector<double> requests;
    std::vector<double> triggers;
    std::vector<std::array<double, 2>> safepoints;  // When, and how long it took to reach.
    for (std::array<char, 512> buffer{}; std::fgets(buffer.data(), buffer.size(), output_.get()) != nullptr;) {
      const std::string line = buffer.data();
      const auto after = [&](const std::string& label) {
        return std::stod(line.substr(line.find(label) + label.size()));
      };
      const auto has = [&](const char* text) { return line.find(text) != std::string::npos; };
      if (line.starts_with("request ")) requests.push_back(after("request "));
      if (has("Trigger: Explicit GC request")) triggers.push_back(after("["));
      if (has("Safepoint \"Shenandoah")) safepoints.push_back({after("["), after("Reaching safepoint: ")});
    }
    Latencies latencies;
    for (const double request : requests) {
      const auto trigger = std::ranges::lower_bound(triggers, request);
      if (trigger != triggers.end()) latencies.to_cycle.push_back(*trigger - request);
    }
    for (const auto& [when, reaching] : safepoints) {
      if (!requests.empty() && when > requests.front()) latencies.to_safepoint.push_back(reaching);
    }
    return latencies;
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> output_{std::tmpfile(), std::fclose};
  pid_t pid_ = 0;
};

}  // namespace fencepost::testing
