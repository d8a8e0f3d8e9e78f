#include "models/checker/toolchain/flags.hpp"

#include <algorithm>
#include <initializer_list>

#include "models/checker/support/strings.hpp"
#include "models/checker/support/usage_error.hpp"
#include "models/checker/toolchain/build.hpp"

namespace fencepost::checker {
namespace {

bool starts_with_any(std::string_view flag, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return flag.starts_with(start); });
}

// Whether the next word is this flag's value, and so no flag or file of its own.
bool takes_a_word(std::string_view flag) {
  constexpr std::array kFlags = {
      "-I",  "-D",  "-U", "-include", "-imacros", "-isystem",       "-iquote",     "-idirafter", "-MF",
      "-MT", "-MQ", "-x", "-Xlinker", "-Xclang",  "-Xpreprocessor", "-Xassembler", "-mllvm",     "--param"};
  return std::ranges::count(kFlags, flag) != 0;
}

// Other instrumentation and tuning, other debug information, other forms of diagnostics, and what only the linker
// reads.
bool is_left_out(const std::string& flag, Language language) {
  if (flag.starts_with("-std=")) return has(flag, "++") == (language == Language::kC);
  if (!flag.starts_with('-'))
    return flag.ends_with(".o") || flag.ends_with(".a") || flag.ends_with(".so") || has(flag, ".so.");
  return flag == "-p" || flag == "-pg" ||
         starts_with_any(flag, {"-O", "-g", "-fsanitize", "-flto", "-fprofile", "-ftest-coverage", "-fcoverage",
                                "--coverage", "-finstrument-functions", "-fsplit-stack", "-mtune=", "-fdiagnostics-",
                                "-fcolor-diagnostics", "-fmessage-length"});
}

// Warnings differ between compilers, and GCC's plugins are no plugins of Clang's.
bool is_only_for_gcc(std::string_view flag) {
  if (starts_with_any(flag, {"-fsso-struct", "-fsingle-precision-constant", "-funsigned-bitfields",
                             "-fno-signed-bitfields", "-fgnu-tm", "-fwide-exec-charset"})) {
    throw UsageError("Clang compiles checked code, and cannot give it the meaning that " + std::string(flag) +
                     " asks for");
  }
  return starts_with_any(flag, {"-W", "-pedantic", "-fplugin"}) && !flag.starts_with("-Wp,");
}

// The pass needs what Clang tells it at -O1, such as lifetimes. So the level that was asked for only sets the macros.
Words optimization_flags(std::string_view level) {
  if (level == "-O0") return {"-O1", "-U__OPTIMIZE__", "-D__NO_INLINE__"};
  if (level == "-Os" || level == "-Oz") return {"-O1", "-D__OPTIMIZE_SIZE__"};
  return level == "-Ofast" ? Words{"-O1", "-ffast-math"} : Words{"-O1"};
}

// Whether a line of Clang's names the flag, as in "unknown argument: '-fa'" or "unsupported argument 'b' to option
// '-fa='".
bool names_flag(std::string_view line, const std::string& flag) {
  const std::string_view complaint = line.substr(0, line.find("; did you mean"));
  const std::size_t value = flag.find('=') + 1;
  return has(complaint, "'" + flag + "'") ||
         (value != 0 && has(complaint, "'" + flag.substr(value) + "' to option '" + flag.substr(0, value)));
}

}  // namespace

Words language_flags(Language language, const Words& users, const Toolchain& toolchain) {
  // A local variable that is read before it is written must hold the same in every execution.
  Words flags{language == Language::kC ? "-std=gnu17" : "-std=gnu++20", "-pthread", "-ftrivial-auto-var-init=pattern",
              "-isystem", support_folder() / "headers"};
  if (!toolchain.is_clang) flags += {"-include", support_folder() / "headers/fencepost_gcc.h"};
  std::string_view level = "-O0";
  Words all = users;
  all += toolchain.flags;
  for (auto flag = all.begin(); flag != all.end(); ++flag) {
    if (flag->starts_with("-O")) level = *flag;
    if (takes_a_word(*flag) && flag + 1 != all.end()) {
      flags += {*flag, *std::next(flag)};
      ++flag;
    } else if (!is_left_out(*flag, language) && (toolchain.is_clang || !is_only_for_gcc(*flag))) {
      flags.push_back(*flag);
    }
  }
  // The macros come first, so that the user's own -D and -U win.
  Words command = optimization_flags(level);
  command += flags;
  // An assumption is not evaluated, but Clang's code for one would be.
  return command +=
         {"-fno-assumptions", "-Qunused-arguments", toolchain.is_clang ? "-Wno-atomic-alignment" : "-Wno-everything"};
}

Words take_rejected_flags(Words& flags, std::string_view diagnostics) {
  std::vector<std::string_view> complaints = split_lines(diagnostics);
  // One about the source starts with its place.
  std::erase_if(complaints, [](std::string_view line) {
    return !starts_with_any(line, {"clang: error: ", "clang++: error: ", "error: "});
  });
  Words rejected;
  std::erase_if(flags, [&](const std::string& flag) {
    const bool is_rejected =
        flag.starts_with('-') && !starts_with_any(flag, {"-std=", "-fexec-charset", "-finput-charset"}) &&
        std::ranges::any_of(complaints, [&](std::string_view line) { return names_flag(line, flag); });
    if (is_rejected) rejected.push_back(flag);
    return is_rejected;
  });
  return rejected;
}

}  // namespace fencepost::checker
