// Compiles random scripts as C and checks them with the real runtime, which must find their loops by itself. Each
// result must agree with the enumerator's, so no round that the runtime cuts may hide an outcome or a fault.
//   checker_native_scripts FENCEPOST SEED COUNT [COMPILER_FLAG...]
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <random>

#include "models/checker/support/process.hpp"
#include "models/checker/support/scratch.hpp"
#include "models/oracles/checker/enumerator.hpp"
#include "models/oracles/checker/random_script.hpp"
#include "models/oracles/checker/script_source.hpp"

namespace fencepost::testing::checker {
namespace {

using fencepost::checker::Finished;
using fencepost::checker::run_and_capture;

constexpr std::size_t kBatch = 100;
constexpr std::size_t kBudget = 10'000;

// A checker stops at its first fault, so a script with two kinds would let it miss one unnoticed. Faults that nearly
// any search would meet teach little, so most scripts with no outcome at all are passed over.
Script draw_native_script(std::mt19937_64& random) {
  for (;;) {
    std::array<std::uint8_t, kScriptBytes> bytes{};
    for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random());
    Script script = ScriptMaker(bytes, true).make();
    const std::optional<Behaviours> allowed = Enumerator(script, 1).run(kBudget / 4);
    if (allowed && allowed->faults.size() <= 1 && (!allowed->outcomes.empty() || random() % 8 == 0)) return script;
  }
}

class Comparison {
 public:
  void add(const Script& script, const nlohmann::json& result) {
    Behaviours found;
    if (result["verdict"] == "violation") found.faults.insert(result["kind"].get<std::string>());
    for (const nlohmann::json& outcome : result["outcomes"]) {
      found.outcomes[outcome["output"].get<std::string>()] = outcome["executions"].get<std::uint64_t>();
    }
    std::optional<Behaviours> allowed = enumerate_to_match(script, found, 2, kBudget);
    if (!allowed) allowed = enumerate_to_match(script, found, 1, kBudget);
    if (!allowed) return void(++tally_["too large"]);
    // What follows a race is undefined.
    if (allowed->faults.contains("data-race")) found.outcomes.clear();

    const bool whole = result["verdict"] == "verified" || (found.faults.empty() && result["load_buffering"] == true);
    std::string mistakes = found.beyond(*allowed).empty() ? "" : "invented:\n" + found.beyond(*allowed);
    if (whole && !allowed->beyond(found).empty()) mistakes += "lost:\n" + allowed->beyond(found);
    if (whole && !script.has_loops && found != *allowed) mistakes += "miscounted\n";
    const bool gave_up = !whole && found.faults.empty();
    if (gave_up && !script.may_never_settle) mistakes += "gave up\n";
    ++tally_[!mistakes.empty() ? "wrong" : gave_up ? "inconclusive" : whole ? "correct" : *found.faults.begin()];
    if (!mistakes.empty()) {
      fmt::print("{}/* {}{} */\n\n", source_of({&script, 1}), mistakes, result["text"].get<std::string>());
    }
  }

  bool report(std::size_t count) {
    fmt::print("covered: {} compiled scripts against the axioms ({} correct, {} racy, {} stuck, {} inconclusive)\n",
               count - tally_["too large"], tally_["correct"], tally_["data-race"],
               tally_["deadlock"] + tally_["livelock"], tally_["inconclusive"]);
    if (tally_["wrong"] != 0) fmt::print("{} results are wrong\n", tally_["wrong"]);
    return tally_["wrong"] == 0 && tally_["inconclusive"] + tally_["too large"] <= count / 20;
  }

 private:
  std::map<std::string, std::size_t> tally_;
};

bool compare(const std::string& command, std::uint64_t seed, std::size_t count, std::span<char*> flags) {
  const fencepost::checker::ScratchFolder folder;
  std::mt19937_64 random(seed);
  Comparison comparison;
  for (std::size_t done = 0; done < count; done += kBatch) {
    std::vector<Script> scripts(std::min(kBatch, count - done));
    for (Script& script : scripts) script = draw_native_script(random);
    fencepost::checker::write_file(folder / "scripts.c", source_of(scripts));
    std::vector<std::string> build{command, "build", "-o", folder / "scripts", folder / "scripts.c", "--"};
    build.insert(build.end(), flags.begin(), flags.end());
    if (const Finished built = run_and_capture(build); built.status != 0) throw std::runtime_error(built.output);
    for (std::size_t i = 0; i < scripts.size(); ++i) {
      const Finished checked =
          run_and_capture({command, "check", "--json", "--jobs=1", "--time-limit=2", "--model",
                           model_name(scripts[i].model), "--built", folder / "scripts", "--", std::to_string(i)});
      comparison.add(scripts[i], nlohmann::json::parse(checked.output));
    }
  }
  return comparison.report(count);
}

}  // namespace
}  // namespace fencepost::testing::checker

int main(int argc, char** argv) {
  const std::span words(argv, static_cast<std::size_t>(argc));
  if (words.size() < 4) return 2;
  return fencepost::testing::checker::compare(words[1], std::stoull(words[2]), std::stoul(words[3]), words.subspan(4))
             ? 0
             : 1;
}
