#include "models/checker/runtime/search/fuzzer.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/resource.h>

#include <bitset>

#include "models/checker/engine/input_chooser.hpp"
#include "models/checker/runtime/process/system.hpp"

namespace fencepost::checker {
namespace {

using FuzzInput = std::vector<std::uint8_t>;

Address site_of_event(const Event& event) {
  return runtime.state.threads[event.thread].sites[static_cast<std::size_t>(event.index)];
}

// The two sites, and how the read came by the write: from its own thread, late, or failing for no reason.
std::size_t counter_for(const Graph& graph, EventId id) {
  const Event& read = graph[id];
  const EventId source = read.decision.source;
  const std::vector<EventId>& writes = graph.location(read.action.location).writes;
  const auto rank = static_cast<std::size_t>(graph.mo_index(source));
  const bool stale = rank < writes.size() && writes[rank] < id;
  const bool own = source != kNoEvent && graph[source].thread == read.thread;
  const unsigned how = (stale ? 1U : 0U) | (own ? 2U : 0U) | (read.writes ? 4U : 0U) | read.decision.variant * 8U;
  const Address writer = source == kNoEvent ? 0 : site_of_event(graph[source]);
  return (scramble(scramble(site_of_event(read)) ^ writer) + how) % kFuzzCounters;
}

class Fuzzer {
 public:
  Fuzzer(Session& session, Channel& channel) : session_(session), channel_(channel), results_(channel.results.fuzz) {}

  void run_given_inputs() {
    const FuzzSettings& settings = channel_.settings.fuzz;
    for (std::uint32_t index = 0; index < settings.inputs; ++index) {
      const std::string path = std::string(settings.corpus.data()).append("/").append(std::to_string(index));
      const int file = open(path.c_str(), O_RDONLY);
      std::array<std::uint8_t, kMaxFuzzInput> bytes{};
      const ssize_t size = read(file, bytes.data(), bytes.size());
      require(size >= 0, "fencepost: read");
      close(file);
      const std::uint32_t before = results_.pairs;
      run(std::span(bytes).first(static_cast<std::size_t>(size)));
      if (results_.pairs == before) unlink(path.c_str());
    }
  }

  void run_libfuzzer() {
    const Settings& settings = channel_.settings;
    void* const library = dlopen(settings.fuzz.library.data(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) return session_.findings().report_incomplete(Incompleteness::Cause::kLimit, dlerror());
    counters_ = static_cast<std::uint8_t*>(dlsym(library, "fencepost_counters"));
    using Callback = int(const std::uint8_t*, std::size_t);
    auto* const drive = reinterpret_cast<int (*)(int*, char***, Callback*)>(dlsym(library, "LLVMFuzzerRunDriver"));

    // Signals, timers and limits stay the runtime's. libFuzzer would take a seed of zero from the clock.
    std::vector<std::string> words{"fencepost",
                                   "-verbosity=0",
                                   "-timeout=0",
                                   "-rss_limit_mb=0",
                                   "-report_slow_units=1000000",
                                   "-len_control=0",
                                   "-max_len=" + std::to_string(kMaxFuzzInput),
                                   "-seed=" + std::to_string(scramble(settings.seed) % INT32_MAX + 1),
                                   settings.fuzz.corpus.data()};
    for (const char* name : {"segv", "bus", "abrt", "ill", "fpe", "int", "term", "xfsz", "usr1", "usr2"}) {
      words.push_back(std::string("-handle_") + name + "=0");
    }
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    int count = static_cast<int>(words.size());
    char** first = arguments.data();
    static Fuzzer* const kThis = this;
    drive(&count, &first, [](const std::uint8_t* data, std::size_t size) {
      kThis->run({data, size});
      Fiber::leave_all();  // libFuzzer has thread-local variables of its own.
      return 0;
    });
  }

 private:
  void load(std::span<const std::uint8_t> input) {
    std::array<std::uint8_t, kProgramInputBytes> for_program{};
    chooser_.load(input, for_program);
    runtime.options.input.set(for_program);
    runtime.options.reuses_memory = chooser_.reuses_memory();
  }

  void run(std::span<const std::uint8_t> input) {
    watch_memory();
    load(input);
    const Graph* graph = session_.sample(chooser_);
    if (graph == nullptr) {
      if (session_.findings().has_fault()) shrink({input.begin(), input.end()});
      session_.finish();
    }
    for (EventId id = 0; id < runtime.scheduler.performed_events(); ++id) {
      if (!(*graph)[id].reads()) continue;
      const std::size_t counter = counter_for(*graph, id);
      if (counters_ != nullptr) counters_[counter] = 1;
      if (!seen_[counter]) ++results_.pairs;
      seen_[counter] = true;
    }
  }

  void watch_memory() {
    constexpr unsigned kRunsBetweenLooks = 64;
    if (runs_++ % kRunsBetweenLooks != 0) return;
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    const std::uint32_t limit = channel_.settings.fuzz.memory_limit;
    if (usage.ru_maxrss / 1024 <= limit) return;
    session_.findings().report_incomplete(Incompleteness::Cause::kLimit,
                                          "it needs more than " + std::to_string(limit) + " MB");
    session_.finish();
  }

  // Runs an input without reporting anything.
  FaultKind probe(const FuzzInput& input, Graph& graph) {
    load(input);
    const Run run = Sampler(runtime.scheduler, graph, channel_.settings.model).sample(chooser_);
    // A thread may look stuck only because of an assumption that is already refuted.
    return run == Run::kEnded && runtime.options.assumptions->refuted() ? FaultKind::kNone : fault_of(graph, run);
  }

  // Drops each directive, and each part of the background, that the fault does not need.
  void shrink(FuzzInput input) {
    const auto graph = std::make_unique<Graph>(channel_.settings.old_release_sequences);
    const FaultKind kind = probe(input, *graph);
    const auto try_instead = [&](const FuzzInput& simpler) {
      if (simpler == input || kind == FaultKind::kNone || channel_.stop || probe(simpler, *graph) != kind) return;
      input = simpler;
      session_.findings().record_fault(*graph, runtime.scheduler.performed_events());
    };
    constexpr std::ptrdiff_t kHeader = InputChooser::kHeader;
    constexpr std::ptrdiff_t kDirective = InputChooser::kDirective;
    const std::ptrdiff_t directives = std::max<std::ptrdiff_t>(std::ssize(input) - kHeader, 0) / kDirective;
    input.resize(static_cast<std::size_t>(kHeader + directives * kDirective));
    for (std::ptrdiff_t end = std::ssize(input); end > kHeader; end -= kDirective) {
      FuzzInput simpler = input;
      simpler.erase(simpler.begin() + end - kDirective, simpler.begin() + end);
      try_instead(simpler);
    }
    for (const std::uint32_t kept : {~0x1U, ~0xfeU, ~0xff00U, 0xffffU}) {
      FuzzInput simpler = input;
      for (std::size_t at = 0; at < kHeader; ++at) simpler[at] &= static_cast<std::uint8_t>(kept >> (8 * at));
      try_instead(simpler);
    }
    results_.faulty_size = static_cast<std::uint32_t>(std::min(input.size(), kMaxFuzzInput));
    std::copy_n(input.begin(), results_.faulty_size, results_.faulty.begin());
  }

  Session& session_;
  Channel& channel_;
  FuzzResults& results_;
  InputChooser chooser_;
  std::uint8_t* counters_ = nullptr;
  std::bitset<kFuzzCounters> seen_;
  unsigned runs_ = 0;
};

}  // namespace

void fuzz(Session& session, Channel& channel) {
  Fuzzer fuzzer(session, channel);
  if (channel.settings.fuzz.inputs != 0) {
    fuzzer.run_given_inputs();
  } else {
    fuzzer.run_libfuzzer();
  }
}

}  // namespace fencepost::checker
