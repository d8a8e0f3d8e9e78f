#include "models/checker/client/fuzz.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

#include "models/checker/support/parallel.hpp"
#include "models/checker/support/scratch.hpp"
#include "models/checker/toolchain/build.hpp"

namespace fencepost::checker {
namespace {

void copy_path(const std::filesystem::path& path, std::array<char, PATH_MAX>& to) {
  const std::string text = absolute(path);
  if (text.size() >= to.size()) throw UsageError(fmt::format("the path '{}' is too long", text));
  text.copy(to.data(), text.size());
}

/// libFuzzer passes over a file that it cannot write, so a corpus that cannot grow must be refused here.
void prepare_corpus(const std::filesystem::path& corpus) {
  std::error_code error;
  create_directories(corpus, error);
  if (!error && access(corpus.c_str(), R_OK | W_OK | X_OK) != 0) error.assign(errno, std::generic_category());
  if (error) throw UsageError(fmt::format("cannot keep a corpus in '{}': {}", corpus.string(), error.message()));
}

/// Smallest first, so that a small input is kept rather than a large one that reaches the same.
SearchResult run_inputs(SearchRequest request, const std::filesystem::path& folder) {
  std::vector<std::filesystem::path>& inputs = request.fuzz.inputs;
  std::ranges::sort(inputs, {}, [](const auto& path) { return std::pair(file_size(path), path); });
  const auto copy_of = [&](std::size_t index) { return folder / std::to_string(index); };
  for (std::size_t index = 0; index < inputs.size(); ++index) copy_file(inputs[index], copy_of(index));
  const std::filesystem::path corpus = std::exchange(request.fuzz.corpus, folder);
  SearchResult result = search(request);
  for (std::size_t index = 0; index < inputs.size() && !corpus.empty(); ++index) {
    if (!exists(copy_of(index))) continue;
    copy_file(copy_of(index), corpus / inputs[index].filename(), std::filesystem::copy_options::skip_existing);
  }
  return result;
}

/// The job that has most to say: a fault, or else a reason to stop other than being told to.
SearchResult combine(std::vector<SearchResult> results) {
  const auto weight = [](const SearchResult& job) {
    const bool is_incomplete =
        !job.results->finished || job.results->incompleteness.cause != Incompleteness::Cause::kStopped;
    return std::tuple(job.verdict == Verdict::kViolation, is_incomplete, job.results->fuzz.pairs);
  };
  std::ranges::sort(results, std::greater(), weight);
  SearchResult& first = results.front();
  Results& totals = *std::const_pointer_cast<Results>(first.results);  // Its process has ended.
  for (const SearchResult& job : std::span(results).subspan(1)) {
    totals.executions += job.results->executions;
    totals.blocked += job.results->blocked;
    for (const auto& [output, executions] : job.outcomes) first.outcomes[output] += executions;
  }
  return std::move(first);
}

SearchResult run_jobs(const SearchRequest& request) {
  const std::uint64_t most = request.max_executions;
  const auto jobs = static_cast<unsigned>(most == 0 ? request.jobs : std::min<std::uint64_t>(most, request.jobs));
  std::vector<SearchResult> results(jobs);
  std::vector<std::atomic<std::uint64_t>> executions(jobs);
  std::atomic<bool> found = false;
  run_tasks(jobs, jobs, [&](std::size_t index) {
    SearchRequest job = request;
    job.seed += std::uint64_t{index} << 32U;
    job.max_executions = most == 0 ? 0 : (most + index) / jobs;
    job.cancelled = &found;
    job.on_progress = [&](Progress progress) {
      executions[index] = progress.executions;
      progress.executions = std::accumulate(executions.begin(), executions.end(), std::uint64_t{0});
      if (index == 0 && request.on_progress) request.on_progress(progress);
    };
    results[index] = search(job);
    if (results[index].verdict == Verdict::kViolation) found = true;
  });
  return combine(std::move(results));
}

}  // namespace

FuzzSettings fuzz_settings(const FuzzRequest& request) {
  FuzzSettings settings{{}, {}, static_cast<std::uint32_t>(request.inputs.size()), request.memory_limit};
  copy_path(support_folder() / kFuzzerLibrary, settings.library);
  copy_path(request.corpus, settings.corpus);
  return settings;
}

std::string faulty_input(const SearchResult& result) {
  const FuzzResults& found = result.results->fuzz;
  return {found.faulty.begin(), found.faulty.begin() + std::min<std::size_t>(found.faulty_size, kMaxFuzzInput)};
}

SearchResult fuzz(const SearchRequest& request) {
  const ScratchFolder scratch;
  const std::filesystem::path folder = scratch / "corpus";
  create_directory(folder);
  if (!request.fuzz.corpus.empty()) prepare_corpus(request.fuzz.corpus);
  if (!request.fuzz.inputs.empty()) return run_inputs(request, folder);
  if (!exists(support_folder() / kFuzzerLibrary)) {
    throw UsageError("this fencepost was built without libFuzzer: install libclang-rt-19-dev and build it again");
  }
  SearchRequest with_corpus = request;
  if (request.fuzz.corpus.empty()) with_corpus.fuzz.corpus = folder;
  return run_jobs(with_corpus);
}

}  // namespace fencepost::checker
