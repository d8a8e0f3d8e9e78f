#include "models/checker/client/search.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <string_view>
#include <system_error>

#include "models/checker/client/fuzz.hpp"
#include "models/checker/support/clock.hpp"
#include "models/checker/support/interrupt.hpp"
#include "models/checker/support/process.hpp"
#include "models/checker/support/scratch.hpp"
#include "models/checker/support/usage_error.hpp"

namespace fencepost::checker {
namespace {

constexpr std::chrono::milliseconds kPollInterval{50};
constexpr double kProgressInterval = 0.25;
constexpr double kGraceSeconds = 1.5;  // From Channel::stop until the program is killed.

/// How a run ended, as far as the channel cannot tell.
struct Ending {
  std::string stopped_by;  ///< Why the command stopped the search, if it did.
  int status = 0;
  std::string errors;
};

/// The file is sparse, so only the pages that are used cost anything.
std::shared_ptr<Channel> map_new_channel(const std::filesystem::path& path) {
  const Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR), "open");
  void* memory = MAP_FAILED;
  // A page that is first written when the disk is full would end the process with SIGBUS.
  if (space(path).available < sizeof(Channel)) throw UsageError("the temporary folder is full (see $TMPDIR)");
  if (ftruncate(file.number(), sizeof(Channel)) == 0) {
    memory = mmap(nullptr, sizeof(Channel), PROT_READ | PROT_WRITE, MAP_SHARED, file.number(), 0);
  }
  if (memory == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot map " + path.string());
  madvise(memory, sizeof(Channel), MADV_RANDOM);  // Reading ahead would fill megabytes with zeros.
  return {static_cast<Channel*>(memory), [](Channel* channel) { munmap(channel, sizeof(Channel)); }};
}

void fill_settings(Settings& settings, const SearchRequest& request) {
  if (request.schedule.size() > settings.schedule.bytes.size()) throw UsageError("the replay token is too long");
  if (request.reorderings.size() > settings.reorderings.size()) throw UsageError("too many atomic operations");
  settings.mode = request.mode;
  settings.model = request.model;
  settings.volatile_is_atomic = request.volatile_is_atomic;
  settings.old_release_sequences = request.old_release_sequences;
  settings.finds_leaks = request.finds_leaks;
  settings.record_sites = request.record_sites || !request.reorderings.empty();
  settings.under_debugger = request.under_debugger;
  settings.jobs = request.jobs;
  settings.seed = request.seed;
  settings.max_executions = request.max_executions;
  if (request.mode == Mode::kFuzz) settings.fuzz = fuzz_settings(request.fuzz);
  settings.schedule.size = static_cast<std::uint32_t>(request.schedule.size());
  std::ranges::copy(request.schedule, settings.schedule.bytes.begin());
  settings.reordering_count = static_cast<std::uint32_t>(request.reorderings.size());
  std::ranges::copy(request.reorderings, settings.reorderings.begin());
}

std::string reason_to_stop(const SearchRequest& request, double seconds) {
  if (interrupted() || (request.cancelled != nullptr && *request.cancelled)) return "interrupted";
  return request.time_limit && seconds >= *request.time_limit ? "the time limit was reached" : "";
}

/// Waits for the job to end, and asks it to when there is a reason. Returns that reason.
std::string supervise(const Job& job, const SearchRequest& request, Channel& channel) {
  const Stopwatch running;
  double next_progress = kProgressInterval;
  while (!job.ends_within(kPollInterval)) {
    const double seconds = running.seconds();
    if (std::string reason = reason_to_stop(request, seconds); !reason.empty()) {
      channel.stop = true;
      while (running.seconds() < seconds + kGraceSeconds && !job.ends_within(kPollInterval)) {
      }
      return reason;
    }
    if (request.on_progress && seconds >= next_progress) {
      request.on_progress({channel.results.executions, seconds, channel.results.progress});
      next_progress = seconds + kProgressInterval;
    }
  }
  return "";
}

Ending run_program(const SearchRequest& request, Channel& channel, const std::filesystem::path& channel_path) {
  const std::string variable = fmt::format("{}={}", kChannelVariable, channel_path.string());
  std::vector<std::string> argv{std::filesystem::absolute(request.program)};
  argv.insert(argv.end(), request.arguments.begin(), request.arguments.end());
  Ending ending;
  if (request.under_debugger) {
    argv.insert(argv.begin(), {"gdb", "-quiet", "-ex", "run", "-ex", "backtrace", "--args"});
    run_on_terminal(argv, variable);
    return ending;
  }
  ending.stopped_by = reason_to_stop(request, 0);
  if (!ending.stopped_by.empty()) return ending;

  const std::filesystem::path errors = channel_path.parent_path() / "errors";
  Job job(argv, variable, errors);
  ending.stopped_by = supervise(job, request, channel);
  ending.status = job.finish();
  if (!channel.results.finished) ending.errors = contents(errors);
  return ending;
}

/// A worker that was killed may have left half a record at the end.
std::map<std::string, std::uint64_t> parse_outcomes(std::string_view records) {
  std::map<std::string, std::uint64_t> outcomes;
  Outcome outcome{};
  while (records.size() >= sizeof outcome) {
    std::memcpy(&outcome, records.data(), sizeof outcome);
    records.remove_prefix(sizeof outcome);
    if (outcome.size > records.size()) break;
    outcomes[std::string(records.substr(0, outcome.size))] += outcome.executions;
    records.remove_prefix(outcome.size);
  }
  return outcomes;
}

std::string cause_of_silence(const Ending& ending) {
  if (!ending.stopped_by.empty()) return ending.stopped_by;
  std::string cause = ending.status > 128 ? fmt::format("the program was ended by signal {}", ending.status - 128)
                                          : fmt::format("the program exited with status {}", ending.status);
  cause += " before the checker's runtime gave a result";
  const std::string_view first_line = std::string_view(ending.errors).substr(0, ending.errors.find('\n'));
  return first_line.empty() ? cause : fmt::format("{}: {:.300}", cause, first_line);
}

std::string cause_of_incompleteness(const Incompleteness& incompleteness, const Ending& ending) {
  if (incompleteness.cause == Incompleteness::Cause::kStopped) {
    return ending.stopped_by.empty() ? "the limit on executions was reached" : ending.stopped_by;
  }
  const char* kind = "the program exceeds a limit of the checker";
  if (incompleteness.cause == Incompleteness::Cause::kLoopBound) kind = "a loop was cut at a bound";
  if (incompleteness.cause == Incompleteness::Cause::kEndlessLoop) kind = "a loop did not end";
  if (incompleteness.cause == Incompleteness::Cause::kUnmodelled)
    kind = "the program uses something that the checker cannot model";
  if (incompleteness.cause == Incompleteness::Cause::kNondeterminism) kind = "the program is not deterministic";
  if (incompleteness.cause == Incompleteness::Cause::kUnconfirmed) kind = "a fault could not be confirmed";
  const std::string detail = text_of(incompleteness.message);
  return detail.empty() ? kind : fmt::format("{}: {}", kind, detail);
}

/// Why a search that found no fault proves nothing, even under RC11. Empty only if it is a proof.
std::string why_inconclusive(Mode mode, const Results& results, const Ending& ending) {
  if (!results.finished) return cause_of_silence(ending);
  const bool sampled = mode == Mode::kRandom || mode == Mode::kFuzz;
  const bool sample_ended =
      sampled && results.incompleteness.cause == Incompleteness::Cause::kStopped;  // The only way that a sample ends.
  if (results.incompleteness.cause != Incompleteness::Cause::kNone && !sample_ended)
    return cause_of_incompleteness(results.incompleteness, ending);
  if (mode == Mode::kReplay) return "the replayed execution has no fault, and no other was explored";
  if (mode != Mode::kExhaustive) return "the executions were only sampled";
  return results.executions == 0 ? "no execution ran to its end" : "";
}

}  // namespace

std::string text_of(const Text& text) { return {text.data(), strnlen(text.data(), text.size())}; }

SearchResult search(const SearchRequest& request) {
  const ScratchFolder folder;
  const std::filesystem::path path = folder / "channel";
  const std::shared_ptr<Channel> channel = map_new_channel(path);
  fill_settings(channel->settings, request);
  const Ending ending = run_program(request, *channel, path);

  SearchResult result{.verdict = Verdict::kViolation,
                      .cause = "",
                      .outcomes = parse_outcomes(contents(path.string() + kOutcomesSuffix)),
                      .results = {channel, &channel->results}};
  if (channel->results.trace.kind == FaultKind::kNone) {
    result.cause = why_inconclusive(request.mode, channel->results, ending);
    result.only_load_buffering = result.cause.empty() && channel->results.load_buffering.found;
    if (result.only_load_buffering) result.cause = "a load-buffering race may allow executions that were not explored";
    result.verdict = result.cause.empty() ? Verdict::kVerified : Verdict::kInconclusive;
  }
  return result;
}

}  // namespace fencepost::checker
