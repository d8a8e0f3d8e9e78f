// Runs the bodies of GoogleTest tests under the model checker. See docs/test-suites.md.
//
// A test starts `fencepost check` on its own program, with a filter for itself. That process runs as usual up to the
// body, and there hands itself over to the checker's runtime.
#pragma once

#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#ifndef FENCEPOST_COMMAND
#define FENCEPOST_COMMAND "fencepost"
#endif

extern "C" {
void __fencepost_check_body(void (*body)(void*), void* argument);
void __fencepost_fail(const char* message);
}

namespace fencepost {
namespace detail {

/// Makes a failure in any thread the fault of the execution that it happens in.
class FailureAsFault : public ::testing::ScopedFakeTestPartResultReporter {
 public:
  FailureAsFault() : ScopedFakeTestPartResultReporter(INTERCEPT_ALL_THREADS, nullptr) {}

  void ReportTestPartResult(const ::testing::TestPartResult& result) override {
    if (result.skipped()) __fencepost_fail("GTEST_SKIP belongs before the checked body, not in it");
    if (result.failed()) __fencepost_fail(result.message());
  }
};

inline std::string shell_word(const std::string& text) {
  std::string word = " '";
  for (const char letter : text) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return word + "'";
}

inline void run_checker(const std::string& which, const std::vector<std::string>& options, const char* file, int line) {
  const ::testing::TestInfo& test = *::testing::UnitTest::GetInstance()->current_test_info();
  std::string command = "FENCEPOST_TEST=" + which + shell_word(FENCEPOST_COMMAND) + " check";
  for (const std::string& option : options) command += shell_word(option);
  command += " --built" + shell_word(std::filesystem::read_symlink("/proc/self/exe")) + " --" +
             shell_word(std::string("--gtest_filter=") + test.test_suite_name() + "." + test.name()) +
             " --gtest_also_run_disabled_tests";

  // The shards are this run's business. In the other process they would filter the test out.
  std::FILE* pipe = popen(("unset GTEST_TOTAL_SHARDS GTEST_SHARD_INDEX; " + command + " 2>&1").c_str(), "r");
  ASSERT_NE(pipe, nullptr) << "cannot start " << command;
  std::string report;
  for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) report += static_cast<char>(letter);
  if (pclose(pipe) == 0 && report.rfind("verified", 0) == 0) {
    std::fputs(report.c_str(), stdout);
    SUCCEED();
  } else {
    ADD_FAILURE_AT(file, line) << report << "The check was: " << command;
  }
}

}  // namespace detail

/// Explores every execution of `body`, and fails the current test unless it is verified. The body runs in another
/// process, so it changes nothing here. `options` are those of `fencepost check`.
template <class Body>
void check(Body body, const std::vector<std::string>& options = {}, const char* file = __builtin_FILE(),
           int line = __builtin_LINE()) {
  // Each call adds one result to its test, so their count tells the calls apart.
  const std::string which =
      std::to_string(::testing::UnitTest::GetInstance()->current_test_info()->result()->total_part_count());
  const char* wanted = std::getenv("FENCEPOST_TEST");
  if (wanted == nullptr) return detail::run_checker(which, options, file, line);
  if (which == wanted) {
    const detail::FailureAsFault reporter;
    __fencepost_check_body([](void* argument) { (*static_cast<Body*>(argument))(); }, &body);
  }
  SUCCEED();
}

}  // namespace fencepost

/// As TEST, with the whole body checked.
#define FENCEPOST_TEST(suite, name)                                          \
  static void fencepost_body_##suite##_##name();                             \
  TEST(suite, name) { ::fencepost::check(fencepost_body_##suite##_##name); } \
  static void fencepost_body_##suite##_##name()
