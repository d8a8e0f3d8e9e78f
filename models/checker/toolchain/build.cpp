#include "models/checker/toolchain/build.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <future>
#include <iterator>
#include <sstream>

#include "models/checker/support/process.hpp"
#include "models/checker/support/scratch.hpp"
#include "models/checker/support/strings.hpp"
#include "models/checker/toolchain/assembly.hpp"
#include "models/checker/toolchain/liveness.hpp"
#include "models/checker/toolchain/unannounced.hpp"

namespace fencepost::checker {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view kCheckedMark = "compiled for fencepost " FENCEPOST_VERSION;

Words& operator+=(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

bool is_c_source(const std::filesystem::path& source) { return source.extension() == ".c"; }

// As in make, the variable may hold a command with arguments.
Words compiler_for(bool is_c) {
  const char* chosen = std::getenv(is_c ? "CC" : "CXX");
  if (chosen != nullptr && std::filesystem::exists(chosen)) return {chosen};
  std::istringstream text(chosen != nullptr ? chosen : "");
  const Words words(std::istream_iterator<std::string>{text}, {});
  return words.empty() ? Words{is_c ? "gcc" : "g++"} : words;
}

// Starting a compiler takes longer than checking a small program, so ask only one whose name does not tell.
bool is_clang(Words compiler) {
  const std::string name = std::filesystem::path(compiler.front()).filename();
  if (name.find("clang") != std::string::npos) return true;
  if (name.find("gcc") != std::string::npos || name.find("g++") != std::string::npos) return false;
  return run_and_capture(compiler += {"--version"}).output.find("clang") != std::string::npos;
}

std::string run_compiler(const Words& command) {
  Finished finished = run_and_capture(command);
  if (finished.status == 0) return std::move(finished.output);
  std::string message = "the program does not compile:\n";
  for (const std::string_view line : split_lines(finished.output)) {
    // The linker is asked to list its input files.
    std::error_code ignored;
    if (!std::filesystem::exists(line, ignored)) message.append(line).push_back('\n');
  }
  throw UsageError(message);
}

// The compiler for a source file and all its flags, without the file and what to make of it.
Words compile_command(const std::filesystem::path& source, const Words& flags, bool volatile_is_atomic) {
  const bool is_c = is_c_source(source);
  Words command = compiler_for(is_c);
  const bool clang = is_clang(command);
  const std::filesystem::path headers = support_folder() / "include";
  command += {is_c ? "-std=gnu17" : "-std=gnu++20", "-O1", "-pthread", "-isystem", headers, "-include",
              headers / "fencepost_prelude.h"};
  std::ranges::copy_if(flags, std::back_inserter(command), [&](const std::string& flag) {
    if (flag.starts_with("-std=")) return (flag.find("++") == std::string::npos) == is_c;
    const bool is_linker_input =
        !flag.starts_with('-') && (flag.ends_with(".o") || flag.ends_with(".a") || flag.ends_with(".so"));
    return !is_linker_input && !flag.starts_with("-fsanitize=");
  });
  // The rest overrides the user's flags. Every access must have its call, and every call its own place and frame.
  // A variable that is only ever written must stay, for its races.
  command += {"-fsanitize=thread",
              "-g",
              "-fno-pie",
              "-fno-lto",
              "-fno-builtin",
              "-U_FORTIFY_SOURCE",
              "-fno-omit-frame-pointer",
              "-fno-optimize-sibling-calls",
              "-fasynchronous-unwind-tables",
              "-ftrivial-auto-var-init=pattern"};
#if defined(__x86_64__)
  command += {"-mcx16", "-mno-red-zone"};
#endif
  const int volatiles = volatile_is_atomic ? 1 : 0;
  if (clang) {
    return command += {"-Qunused-arguments",
                       "-fkeep-persistent-storage-variables",
                       "-fno-vectorize",
                       "-fno-slp-vectorize",
                       "-mllvm",
                       "-enable-tail-merge=0",
                       "-mllvm",
                       "-tsan-instrument-read-before-write",
                       "-mllvm",
                       "-simplifycfg-sink-common=0",
                       "-mllvm",
                       "-simplifycfg-hoist-common=0",
                       "-mllvm",
                       fmt::format("-tsan-distinguish-volatile={}", volatiles),
                       "-mllvm",
                       fmt::format("-tsan-instrument-func-entry-exit={}", volatiles)};
  }
  return command += {"-Wno-tsan",
                     "-fno-crossjumping",
                     "-fno-tree-tail-merge",
                     "-fno-ipa-icf",
                     "-fno-ipa-reference-addressable",
                     "-fno-allocation-dce",
                     fmt::format("--param=tsan-distinguish-volatile={}", volatiles),
                     fmt::format("--param=tsan-instrument-func-entry-exit={}", volatiles)};
}

void compile_to_assembly(const BuildRequest& request, const std::filesystem::path& source,
                         const std::filesystem::path& assembly) {
  Words command = compile_command(source, request.flags, request.volatile_is_atomic);
  const std::string operand = source.string().starts_with('-') ? "./" + source.string() : source.string();
  run_compiler(command += {"-S", operand, "-o", assembly});
  const std::string scanned =
      announce_remaining_accesses(mark_dead_state(trap_unseen_instructions(contents(assembly))));
  write_file(assembly, fmt::format("{}\t.ident \"{}\"\n", scanned, kCheckedMark));
}

void assemble(const std::filesystem::path& assembly, const std::filesystem::path& object) {
  Words command = compiler_for(true);
  run_compiler(command += {"-c", assembly, "-o", object});
}

// Returns the file to link.
std::filesystem::path compile_source(const BuildRequest& request, std::size_t index, bool links_as_c) {
  std::filesystem::path assembly = fmt::format("{}.{}.s", request.output.string(), index);
  compile_to_assembly(request, request.sources[index], assembly);
  if (is_c_source(request.sources[index]) == links_as_c) return assembly;
  std::filesystem::path object = std::filesystem::path(assembly).replace_extension(".o");
  assemble(assembly, object);
  return object;
}

// Code that was compiled elsewhere would run unseen. A shared library's functions are caught when they are called.
void refuse_foreign_code(const Words& flags, const std::string& linker_trace) {
  for (const std::string_view line : split_lines(linker_trace)) {
    const std::string name = std::filesystem::path(line).filename();
    const bool is_toolchains = name.starts_with("libgcc") || name.starts_with("libc_nonshared") ||
                               name.starts_with("libpthread") || name.starts_with("libgtest") ||
                               name.starts_with("libgmock");
    const bool is_archive =
        name.ends_with(".a") && std::filesystem::exists(line) && std::filesystem::file_size(line) > 8;
    if ((is_archive && !is_toolchains) || (name.ends_with(".o") && std::ranges::count(flags, line) != 0)) {
      if (contents(line).find(kCheckedMark) != std::string::npos) continue;
      throw UsageError(fmt::format("{} was not compiled for checking: give its sources instead", line));
    }
  }
}

}  // namespace

std::filesystem::path support_folder() {
  return (std::filesystem::read_symlink("/proc/self/exe").parent_path() / FENCEPOST_SUPPORT_FROM_BIN)
      .lexically_normal();
}

Finished preprocess(const std::filesystem::path& source, const Words& flags) {
  const ScratchFolder folder;
  Words command = compile_command(source, flags, false);
  Finished finished =
      run_and_capture(command += {"-w", "-E", std::filesystem::absolute(source), "-o", folder / "expanded"});
  if (finished.status == 0) finished.output = contents(folder / "expanded");
  return finished;
}

Words parsing_flags(const std::filesystem::path& source, const Words& flags) {
  Words language = compile_command(source, flags, false);
  std::erase_if(language, [](const std::string& word) { return !word.starts_with("-std="); });
  return language;
}

void compile_object(const BuildRequest& request) {
  const ScratchFolder folder;
  compile_to_assembly(request, request.sources.at(0), folder / "object.s");
  assemble(folder / "object.s", request.output);
}

void build(const BuildRequest& request) {
  const bool links_as_c = std::ranges::all_of(request.sources, is_c_source);
  Words command = compiler_for(links_as_c);
  if (is_clang(command)) command += {"-Qunused-arguments"};

  const std::size_t at_once = std::max(std::thread::hardware_concurrency(), 1U);
  std::vector<std::future<std::filesystem::path>> compiled;
  for (std::size_t i = 0; i < request.sources.size(); ++i) {
    if (i >= at_once) compiled[i - at_once].wait();
    compiled.push_back(std::async(std::launch::async, compile_source, std::cref(request), i, links_as_c));
  }
  for (std::future<std::filesystem::path>& file : compiled) command += {file.get()};

  // The runtime comes before the C library, whose start-up function it replaces.
  command += {support_folder() / "libfencepost_runtime.so", "-Xlinker", "-rpath", "-Xlinker", support_folder()};
  command += request.flags;
  command += {"-fno-sanitize=all", "-no-pie", "-pthread", "-Wl,-z,now,--trace,--as-needed",
              "-latomic",          "-lm",     "-o",       request.output};
  refuse_foreign_code(request.flags, run_compiler(command));
}

}  // namespace fencepost::checker
