// Times the fencepost command beside GenMC, if `--genmc PATH` names one, and beside itself at other sizes.
#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <optional>
#include <set>
#include <stdexcept>

#include "models/checker/support/process.hpp"
#include "models/checker/support/scratch.hpp"
#include "tests/support/ratios.hpp"

namespace fencepost::testing {
namespace {

using Command = std::vector<std::string>;
using checker::run_and_capture;

const std::filesystem::path kPrograms = std::filesystem::path(FENCEPOST_SOURCE_DIR) / "tests/checker/programs";
constexpr double kMillisecond = 1e6;
constexpr std::size_t kRounds = 3;

std::string output_of(const Command& command) {
  checker::Finished finished = run_and_capture(command);
  if (finished.status != 0) throw std::runtime_error(command.front() + " failed:\n" + finished.output);
  return std::move(finished.output);
}

// The best time of each command, in milliseconds. They take turns.
std::vector<double> best_times(const std::vector<Command>& commands, std::size_t rounds = kRounds) {
  std::vector<double> best(commands.size(), INFINITY);
  for (std::size_t turn = 0; turn < rounds * commands.size(); ++turn) {
    const std::size_t i = turn % commands.size();
    best[i] = std::min(best[i], median_ns(1, [&] { output_of(commands[i]); }, 1) / kMillisecond);
  }
  return best;
}

std::string built(const checker::ScratchFolder& scratch, const std::filesystem::path& source,
                  const Command& flags = {}) {
  static int count = 0;
  std::string program = scratch / std::to_string(++count);
  Command command = {FENCEPOST_COMMAND, "build", "-o", program, source, "--"};
  command.insert(command.end(), flags.begin(), flags.end());
  output_of(command);
  return program;
}

Command explore(const std::string& program, int jobs = 1) {
  return {FENCEPOST_COMMAND, "check", "--json", "--jobs", std::to_string(jobs), "--built", program};
}

void time_beside_genmc(RatioTable& table, const checker::ScratchFolder& scratch, const std::string& genmc,
                       const std::string& folder, std::optional<double> mean_target) {
  const std::set<std::filesystem::path> files(std::filesystem::directory_iterator(kPrograms / folder), {});
  double ours = 0;
  double theirs = 0;
  int count = 0;
  for (const std::filesystem::path& source : files) {
    if (source.extension() != ".c") continue;
    const Command peer = {genmc, "-rc11", "-disable-estimation", "-disable-mm-detector", source};
    // GenMC always compiles, so its time for two threads stands for all but the exploration.
    const Command peer_small = {genmc, "-rc11", "-disable-estimation", "-disable-mm-detector", "--", "-DN=2", source};
    const Command whole = {FENCEPOST_COMMAND, "check", "--jobs", "1", source};
    const std::vector<double> own = best_times({explore(built(scratch, source)), whole, peer_small});
    const double peer_whole = best_times({peer}, 1)[0];
    table.add("explore " + source.stem().string(), "GenMC", own[0], peer_whole - own[2], 3, "ms");
    table.add("whole command, " + source.stem().string(), "GenMC", own[1], peer_whole, 3, "ms");
    ours += std::log(own[0]);
    theirs += std::log(peer_whole - own[2]);
    ++count;
  }
  table.add("explore, geometric mean of " + folder, "GenMC", std::exp(ours / count), std::exp(theirs / count),
            mean_target, "ms");
}

void time_jobs(RatioTable& table, const checker::ScratchFolder& scratch) {
  const std::string program = built(scratch, kPrograms / "timed/counter.c", {"-DN=9"});
  const std::vector<double> times = best_times({explore(program, 2), explore(program, 1)});
  table.add("two jobs, 362,880 executions", "one job", times[0], times[1], 1.8, "ms");
}

void time_lengths(RatioTable& table, const checker::ScratchFolder& scratch) {
  const auto per_unit = [&](const std::string& name, int size) {
    const std::string program = built(scratch, kPrograms / "scaled.c", {fmt::format("-D{}={}", name, size)});
    double best = INFINITY;
    for (std::size_t round = 0; round < kRounds; ++round) {
      const auto report = nlohmann::json::parse(output_of(explore(program)));
      best =
          std::min(best, report["seconds"]["explore"].get<double>() * 1e9 / report["executions"].get<double>() / size);
    }
    return best;
  };
  const double shortest = per_unit("EVENTS", 100);
  table.add("an event of 1,000", "one of 100", per_unit("EVENTS", 1000), shortest, 0.5);
  table.add("an event of 10,000", "one of 100", per_unit("EVENTS", 10'000), shortest, 0.5);
  table.add("a byte of 10 MB of plain data", "one of 1 MB", per_unit("BYTES", 10 << 20), per_unit("BYTES", 1 << 20),
            0.5);
}

void time_small_program(RatioTable& table, const checker::ScratchFolder& scratch) {
  const std::string source = kPrograms / "pairs/fence_publication.cpp";
  const auto plain_build = [&](const std::string& compiler) {
    return Command{compiler, "-std=gnu++20", "-O1", "-g", "-DFIXED", source, "-o", scratch / "plain"};
  };
  const std::vector<double> times = best_times(
      {{FENCEPOST_COMMAND, "check", source, "--", "-DFIXED"}, plain_build("g++"), plain_build(FENCEPOST_CLANG "++")},
      7);
  table.add("a small program with <thread>", "g++ -O1 -g, plus 50 ms", times[0], times[1] + 50, 1, "ms");
  table.add("a small program with <thread>", "clang++ -O1 -g, plus 100 ms", times[0], times[2] + 100, 1, "ms");
}

}  // namespace
}  // namespace fencepost::testing

int main(int argc, char** argv) {
  using namespace fencepost::testing;
  const fencepost::checker::ScratchFolder scratch;
  RatioTable table("checker");
  if (argc == 3) {
    time_beside_genmc(table, scratch, argv[2], "timed", 10);
    time_beside_genmc(table, scratch, argv[2], "structures", std::nullopt);
  }
  time_jobs(table, scratch);
  time_lengths(table, scratch);
  time_small_program(table, scratch);
  table.print();
}
