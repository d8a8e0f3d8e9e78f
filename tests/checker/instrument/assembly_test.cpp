// Built by ../runtime/CMakeLists.txt. Templates are written as LLVM holds them: see assembly.hpp.
#include "models/checker/instrument/assembly.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace fencepost::checker {
namespace {

// The instruction that is not modelled, or an empty string.
std::string on_x86(std::string_view text, const std::vector<unsigned>& memory_operands = {}) {
  return first_unmodelled_instruction(text, Architecture::kX86, memory_operands).value_or("");
}
std::string on_aarch64(std::string_view text, const std::vector<unsigned>& memory_operands = {}) {
  return first_unmodelled_instruction(text, Architecture::kAArch64, memory_operands).value_or("");
}

TEST(InlineAssembly, CompilerBarriersAndCommentsAreHarmless) {
  for (const char* text : {"", " \t\n;;\n", "# mfence", "1:", "again: 2:\n"}) {
    EXPECT_EQ(on_x86(text, {0}), "") << text;
    EXPECT_EQ(on_aarch64(text, {0}), "") << text;
  }
  EXPECT_EQ(on_x86("nop # not this; mfence"), "");
  EXPECT_EQ(on_aarch64("nop // not this; dmb ish"), "");
}

TEST(InlineAssembly, HintsAreHarmlessWhateverTheirOperands) {
  for (const char* text : {"pause", "PAUSE", "rep nop", "rep; nop", "nopl 0(%rax)", "prefetcht0 $0", "prefetchw ($1)",
                           "leaq 8(%rdi), %rax", "int3", "ud2", ".p2align 4"}) {
    EXPECT_EQ(on_x86(text, {0}), "") << text;
  }
  for (const char* text : {"yield", "isb", "isb sy", "prfm pldl1keep, [$1]", "prfm pstl1keep, $0", "brk #0"}) {
    EXPECT_EQ(on_aarch64(text, {0}), "") << text;
  }
}

TEST(InlineAssembly, ArithmeticInRegistersIsHarmless) {
  for (const char* text : {"bswap $0", "addl $$1, ${0:k}", "mulq $3", "shl %cl, $0", "movzbl ${1:b}, $0", "sete $0",
                           "cmovne $1, $0", "xchg %rbx, %rbx", "1: dec $0\n\tjnz 1b", "jmp 2f; 2:"}) {
    EXPECT_EQ(on_x86(text), "") << text;
  }
  for (const char* text : {"rev ${0:w}, ${1:w}", "add x0, x0, #1", "umulh $0, $1, $2", "udiv $0, $1, $2",
                           "b 1f\n1:", "sdiv $0, $1, $2", "1: subs $0, $0, #1; b.ne 1b", "orr $0, $1, $2, lsl #8"}) {
    EXPECT_EQ(on_aarch64(text), "") << text;
  }
}

TEST(InlineAssembly, AnOperandInMemoryIsNotHarmless) {
  EXPECT_EQ(on_x86("movl $1, $0", {1}), "movl");
  EXPECT_EQ(on_x86("movl $1, ${0:k}", {0}), "movl");
  EXPECT_EQ(on_x86("addl $0, $12", {12}), "addl");
  EXPECT_EQ(on_x86("addl $0, $12", {1, 2}), "");
  EXPECT_EQ(on_x86("addl $$1, $0", {1}), "");
  EXPECT_EQ(on_x86("sete $0", {0}), "sete");
  EXPECT_EQ(on_aarch64("mov $0, $1", {1}), "mov");
}

TEST(InlineAssembly, AnAddressIsNotHarmlessHoweverItIsWritten) {
  for (const char* address : {"($1)", "8(%rdi)", "(%rdi,%rsi,8)", "counter(%rip)", "counter", "4096", "%fs:0", "%gs:$1",
                              "${1:a}", "${1:c}", "${1:P}", "$1(%rdi)", "[rdi]"}) {
    EXPECT_EQ(on_x86(std::string("movq ") + address + ", $0"), "movq") << address;
    EXPECT_EQ(on_x86(std::string("xchgq $0, ") + address), "xchgq") << address;
  }
}

TEST(InlineAssembly, WhatTouchesMemoryOrTheMachineIsNamed) {
  for (const char* name : {"mfence", "lfence", "sfence", "rdtsc", "cpuid", "syscall", "movsb", "movsl", "movsq",
                           "stosb", "cmpsb", "ret", "lock"}) {
    EXPECT_EQ(on_x86(name), name);
  }
  for (const char* name : {"push", "popq", "call", "rdrand", "cmpxchg", "xadd", ".byte"}) {
    EXPECT_EQ(on_x86(std::string(name) + " $0"), name);
  }
  for (const char* name : {"ldr", "str", "ldaxr", "stlxr", "casal", "swp", "mrs", "dmb", "svc", "bl", "br", ".inst"}) {
    EXPECT_EQ(on_aarch64(std::string(name) + " $0"), name);
  }
  EXPECT_EQ(on_x86("MFENCE"), "mfence");
  EXPECT_EQ(on_x86("rep stosb"), "rep");
  EXPECT_EQ(on_x86("rep; movsb"), "movsb");
  EXPECT_EQ(on_aarch64("wfe"), "wfe");
}

TEST(InlineAssembly, AJumpMayOnlyGoToALocalLabel) {
  for (const char* target : {"helper", "*%rax", "${0:l}", "4096"}) {
    EXPECT_EQ(on_x86(std::string("jmp ") + target), "jmp") << target;
    EXPECT_EQ(on_aarch64(std::string("b ") + target), "b") << target;
  }
}

TEST(InlineAssembly, NothingHidesAnInstruction) {
  for (const char* before : {"nop; ", "nop\n\t", "nop\r\n", "1: ", "1:", "a: b:", ".L${:uid}: ", "# comment\n",
                             "nop # \"\n", ".p2align 4; "}) {
    EXPECT_EQ(on_x86(std::string(before) + "mfence; rdtsc"), "mfence") << before;
  }
  EXPECT_EQ(on_aarch64("add x0, x0, #1; dmb ish"), "dmb");
  EXPECT_EQ(on_aarch64("nop // comment\ndmb ish"), "dmb");
}

TEST(FileScopeAssembly, SymbolsAndDataDefineNoCode) {
  for (const char* text : {"", ".symver old, new@V1", ".globl a\n.set a, b", ".data\ntable: .long 1, 2\n.text",
                           ".pushsection .note, \"a\"\n.asciz \"a; ret # b\"\n.popsection"}) {
    EXPECT_FALSE(could_define_code(text, Architecture::kX86)) << text;
    EXPECT_FALSE(could_define_code(text, Architecture::kAArch64)) << text;
  }
}

TEST(FileScopeAssembly, InstructionsAndBytesAmongThemCouldDefineCode) {
  for (const char* text : {"f: ret", ".data\nf: ret", "f: .byte 0xc3", ".data\n.text\n.byte 0xc3", ".incbin \"code\"",
                           ".section .stubs, \"ax\"\n.byte 0xc3", ".pushsection .data\n.popsection\n.byte 0xc3"}) {
    EXPECT_TRUE(could_define_code(text, Architecture::kX86)) << text;
    EXPECT_TRUE(could_define_code(text, Architecture::kAArch64)) << text;
  }
}

}  // namespace
}  // namespace fencepost::checker
