#include "models/checker/toolchain/assembly.hpp"

#include <gtest/gtest.h>

#include <string>

namespace fencepost::checker {
namespace {

// The names of the trapped instructions, each followed by a space.
std::string trapped(const std::string& assembly) {
  constexpr std::string_view kName = "\t.asciz \"";
  constexpr std::string_view kAfterName = "\"\n\t.balign 4\n";
  const std::string result = trap_unseen_instructions(assembly);
  std::string names;
  for (std::size_t end = 0; (end = result.find(kAfterName, end + 1)) != std::string::npos;) {
    const std::size_t begin = result.rfind(kName, end) + kName.size();
    names += result.substr(begin, end - begin) + ' ';
  }
  return names;
}

#if defined(__x86_64__)
std::string by_hand(const std::string& text) { return "#APP\n# 3 \"a.c\" 1\n\t" + text + "\n# 0 \"\" 2\n#NO_APP\n"; }
constexpr const char* kStore = "movl %eax, (%rdi)";
constexpr const char* kFence = "mfence";

TEST(Assembly, TrapsWhatTouchesMemoryOrTheMachine) {
  EXPECT_EQ(trapped(by_hand("lock; xaddl %eax, (%rdi)")), "lock xaddl ");
  EXPECT_EQ(trapped(by_hand("xchgl %eax, counter(%rip)")), "xchgl ");
  EXPECT_EQ(trapped(by_hand("movq %fs:0, %rax")), "movq ");
  EXPECT_EQ(trapped(by_hand("rdtsc")), "rdtsc ");
  EXPECT_EQ(trapped(by_hand("rep stosb")), "rep ");
  EXPECT_EQ(trapped(by_hand("call helper")), "call ");
  EXPECT_EQ(trapped(by_hand(".byte 0xf0")), ".byte ");
}

TEST(Assembly, TrapsWhateverTheCase) {
  EXPECT_EQ(trapped(by_hand("MFENCE")), "MFENCE ");
  EXPECT_EQ(trapped(by_hand("RDTSC")), "RDTSC ");
}

TEST(Assembly, PassesHintsAndRegisterArithmetic) {
  EXPECT_EQ(trapped(by_hand("pause; rep nop; bswap %eax; addl $1, %eax; prefetcht0 (%rdi); leaq 8(%rdi), %rax")), "");
  EXPECT_EQ(trapped(by_hand("nop # lock (%rdi)")), "");
}
#else
std::string by_hand(const std::string& text) { return "#APP\n// 3 \"a.c\" 1\n\t" + text + "\n// 0 \"\" 2\n#NO_APP\n"; }
constexpr const char* kStore = "str w0, [x1]";
constexpr const char* kFence = "dmb ish";

TEST(Assembly, TrapsWhatTouchesMemoryOrTheMachine) {
  EXPECT_EQ(trapped(by_hand("ldaxr w0, [x1]; stlxr w2, w0, [x1]")), "ldaxr stlxr ");
  EXPECT_EQ(trapped(by_hand("casal w0, w2, [x1]")), "casal ");
  EXPECT_EQ(trapped(by_hand("mrs x0, cntvct_el0")), "mrs ");
}

TEST(Assembly, PassesHintsAndRegisterArithmetic) {
  EXPECT_EQ(trapped(by_hand("yield; isb; add x0, x0, #1; prfm pldl1keep, [x0]")), "");
}
#endif

TEST(Assembly, LeavesCompiledCodeAsItIs) {
  const std::string compiled = std::string("lock:\n\t") + kStore + "\n\t.string \"lock; mfence\"\n\tret\n";
  EXPECT_EQ(trap_unseen_instructions(compiled), compiled);
  EXPECT_EQ(trapped(by_hand("nop") + compiled), "");
  EXPECT_EQ(trap_unseen_instructions(""), "");
}

TEST(Assembly, TrapsAFenceThatAnIntrinsicMade) { EXPECT_NE(trapped(std::string("\t") + kFence), ""); }

TEST(Assembly, AJumpToALabelReachesTheTrap) {
  const std::string result = trap_unseen_instructions(by_hand(std::string("1: ") + kStore));
  EXPECT_LT(result.find("1:\n"), result.find(".byte"));
  EXPECT_LT(result.find(".byte"), result.find(kStore));
}

}  // namespace
}  // namespace fencepost::checker
