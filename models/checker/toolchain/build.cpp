#include "models/checker/toolchain/build.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "models/checker/abi/hooks.hpp"
#include "models/checker/support/parallel.hpp"
#include "models/checker/support/scratch.hpp"
#include "models/checker/support/strings.hpp"
#include "models/checker/toolchain/flags.hpp"
#include "models/checker/toolchain/marks.hpp"
#include "models/checker/toolchain/response_files.hpp"

namespace fencepost::checker {
namespace {

Language language_of(const std::filesystem::path& source) {
  return source.extension() == ".c" ? Language::kC : Language::kCxx;
}

[[noreturn]] void refuse_program(const Finished& finished) {
  if (finished.status == kUntestedLibraryStatus) throw UsageError(finished.output);
  std::string message = "the program does not compile:\n";
  for (const std::string_view line : split_lines(finished.output)) {
    // The linker is asked to list its input files.
    std::error_code ignored;
    if (!std::filesystem::exists(line, ignored)) message.append(line).push_back('\n');
  }
  throw UsageError(message);
}

// Runs our Clang on a source. `flags` loses those that only the user's compiler knows. They are found by trying, since
// GCC has thousands and gains more with each release.
Finished run_clang(const std::filesystem::path& source, Words& flags, const Words& job) {
  const Language language = language_of(source);
  flags = with_response_files_read(flags);
  const Toolchain toolchain = describe_users_compiler(language, flags);
  for (;;) {
    Words command = our_clang(language);
    command += language_flags(language, flags, toolchain);
    command += job;
    const Finished finished = run_and_capture(command += {source.string().starts_with('-') ? "." / source : source});
    const Words rejected = finished.status != 0 ? take_rejected_flags(flags, finished.output) : Words{};
    if (rejected.empty()) return finished;
    // A flag that neither compiler knows is a mistake.
    Words trial = users_compiler(language, flags);
    trial += rejected;
    trial += {"-fsyntax-only", "-x", language == Language::kC ? "c" : "c++", "/dev/null"};
    if (run_and_capture(trial).status != 0) return finished;
  }
}

void compile(const BuildRequest& request, const std::filesystem::path& source, const std::filesystem::path& object) {
  const std::string plugin = support_folder() / "libfencepost_instrument.so";
  // Counterexamples are explained from the debug information, and call sites told apart by their frames. With strict
  // aliasing, Clang tells the pass the types of accesses, and without assignment tracking, those of variables.
  Words job{"-fplugin=" + plugin,
            "-fpass-plugin=" + plugin,
            "-Xclang",
            "-fdepfile-entry=" + plugin,
            "-g",
            "-Xclang",
            "-fexperimental-assignment-tracking=disabled",
            "-fno-omit-frame-pointer",
            "-fasynchronous-unwind-tables",
            "-fstrict-aliasing",
            "-c",
            "-o",
            object};
  if (request.records_coverage) job += {"-mllvm", "-fencepost-coverage"};
  Words flags = request.flags;
  if (const Finished finished = run_clang(source, flags, job); finished.status != 0) refuse_program(finished);
  require_instrumented(object, source.string());
}

}  // namespace

std::filesystem::path support_folder() {
  return (std::filesystem::read_symlink("/proc/self/exe").parent_path() / FENCEPOST_SUPPORT_FROM_BIN)
      .lexically_normal();
}

Finished preprocess(const std::filesystem::path& source, Words flags) {
  const ScratchFolder folder;
  Finished finished = run_clang(std::filesystem::absolute(source), flags, {"-w", "-E", "-o", folder / "expanded"});
  if (finished.status == 0) finished.output = contents(folder / "expanded");
  return finished;
}

Words parsing_flags(const std::filesystem::path& source, Words flags) {
  const auto sets_dialect = [](const std::string& flag) { return flag.starts_with("-f") || flag.starts_with("-m"); };
  flags = with_response_files_read(flags);
  // A dry run, to lose GCC's own flags.
  if (std::ranges::any_of(flags, sets_dialect)) run_clang(source, flags, {"-###"});
  flags = language_flags(language_of(source), flags, {});
  std::erase_if(flags, [&](const std::string& flag) {
    return flag == "-mllvm" || !(sets_dialect(flag) || flag.starts_with("-std="));
  });
  return flags;
}

void compile_object(const BuildRequest& request) { compile(request, request.sources.at(0), request.output); }

void build(const BuildRequest& request) {
  Words objects;
  for (std::size_t i = 0; i < request.sources.size(); ++i)
    objects.push_back(fmt::format("{}.{}.o", request.output.string(), i));
  run_tasks(std::max(std::thread::hardware_concurrency(), 1U), objects.size(),
            [&](std::size_t i) { compile(request, request.sources[i], objects[i]); });

  const bool is_c =
      std::ranges::all_of(request.sources, [](const auto& source) { return language_of(source) == Language::kC; });
  Words command = users_compiler(is_c ? Language::kC : Language::kCxx, request.flags);
  command += objects;
  // The runtime comes before the C library, whose start-up function it replaces.
  command += {support_folder() / "libfencepost_runtime.so", "-Xlinker", "-rpath", "-Xlinker", support_folder()};
  command += request.flags;
  // The runtime takes over the C++ library's functions by name, which it can do only in a shared library.
  std::erase_if(command,
                [](const std::string& word) { return word == "-static-libstdc++" || word == "-static-libgcc"; });
  command += {support_folder() / "libfencepost_libraries.a",
              "-w",
              "-fno-sanitize=all",
              "-no-pie",
              "-pthread",
              "-Wl,-z,now,--trace,--as-needed",
              "-Wl,--export-dynamic-symbol=__fencepost_own_*",
              "-latomic",
              "-lm",
              "-o",
              request.output};
  const Finished linked = run_and_capture(command);
  // An object of another version calls hooks that are gone, which says less than this does.
  require_instrumented_inputs(linked.output);
  if (linked.status != 0) refuse_program(linked);
}

}  // namespace fencepost::checker
