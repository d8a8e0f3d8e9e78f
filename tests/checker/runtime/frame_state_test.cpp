#include "models/checker/runtime/loops/frame_state.hpp"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <new>

namespace fencepost::checker {
namespace {

// A stack of two frames, built as the pass would build it.
class HandBuiltFrames : public testing::Test {
 protected:
  // From low addresses to high.
  struct Stack {
    std::array<char, 16> below;
    std::array<char, 16> dynamic_area;
    FrameRecord inner;
    std::array<char, 16> values;  // Twelve of them are live.
    Address variable_slot;
    Address overwritten_slot;
    Address dynamic_slot;
    std::array<char, 16> variable;  // Bytes 4 to 7 are about to be overwritten.
    std::array<char, 8> spilled;
    FrameRecord outer;
    std::array<char, 8> outer_values;
    std::array<char, 8> top;
  };
  struct Description {
    CallDescription head;
    std::array<FramePart, 4> parts;
  };

  static constexpr std::uint32_t inner_slot(std::size_t offset) {
    return static_cast<std::uint32_t>(offset - offsetof(Stack, inner));
  }

  void SetUp() override {
    // A link has room only for a low address. This one is free under ASan too.
    void* memory = mmap(pointer_to(0x5000'0000), sizeof(Stack), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    ASSERT_LT(address_of(memory), kFrameLinkTick);
    stack = new (memory) Stack{};
    stack->outer = {0, &image[1].head, address_of(&stack->outer)};
    stack->inner = {address_of(&stack->outer), &image[0].head, address_of(&stack->dynamic_area)};
    stack->variable_slot = address_of(&stack->variable);
    stack->overwritten_slot = address_of(&stack->variable[4]);
    stack->dynamic_slot = address_of(&stack->inner);
    caller = {0, stack->inner.stack_pointer, 0, address_of(&stack->inner)};
    take_copy();
  }
  void TearDown() override { munmap(stack, sizeof(Stack)); }

  void take_copy() { copy.assign(pointer_to(caller.stack_pointer), pointer_to(address_of(stack + 1))); }
  [[nodiscard]] FrameState state() const {
    return {caller, {address_of(stack), address_of(stack + 1)}, {address_of(&image), address_of(&image + 1)}};
  }
  // With a fresh copy, so that only what the records say can make the answer no.
  bool is_comparable() {
    take_copy();
    return state().is_as_in(copy);
  }

  // Changes each byte in turn. The result has a # for each at which `notices` held.
  static std::string noticed(std::span<char> bytes, auto notices) {
    std::string marks;
    for (char& byte : bytes) {
      byte ^= 1;
      marks += notices() ? '#' : '.';
      byte ^= 1;
    }
    return marks;
  }

  using enum FramePart::Kind;
  std::array<Description, 3> image{{
      {{4},
       {{{kValues, inner_slot(offsetof(Stack, values)), 12},
         {kVariable, inner_slot(offsetof(Stack, variable_slot)), 16},
         {kOverwritten, inner_slot(offsetof(Stack, overwritten_slot)), 4},
         {kDynamicArea, inner_slot(offsetof(Stack, dynamic_slot)), 0}}}},
      {{1}, {{{kValues, sizeof(FrameRecord), 8}}}},
      {{1}, {{{kValues, sizeof(FrameRecord), 8}}}},  // Another call in the outer function.
  }};
  Stack* stack = nullptr;
  Caller caller{};
  std::vector<std::byte> copy;
};

TEST_F(HandBuiltFrames, ExactlyTheLiveBytesAreCompared) {
  const auto differs = [&] { return !state().is_as_in(copy); };
  EXPECT_FALSE(differs());
  EXPECT_EQ(noticed(stack->below, differs), "................");
  EXPECT_EQ(noticed(stack->dynamic_area, differs), "################");
  EXPECT_EQ(noticed(stack->values, differs), "############....");
  EXPECT_EQ(noticed(stack->variable, differs), "####....########");
  EXPECT_EQ(noticed(stack->spilled, differs), "........");
  EXPECT_EQ(noticed(stack->outer_values, differs), "########");
  EXPECT_EQ(noticed(stack->top, differs), "........");
}

TEST_F(HandBuiltFrames, TheFingerprintIsOfLiveValuesAndNotOfVariables) {
  const auto differs = [this, before = state().fingerprint()] { return state().fingerprint() != before; };
  EXPECT_EQ(noticed(stack->values, differs), "############....");
  EXPECT_EQ(noticed(stack->outer_values, differs), "########");
  EXPECT_EQ(noticed(stack->variable, differs), "................");
  EXPECT_EQ(noticed(stack->dynamic_area, differs), "................");
}

TEST_F(HandBuiltFrames, AnotherCallInAnOuterFrameIsAnotherState) {
  const std::uint64_t before = state().fingerprint();
  stack->outer.call = &image[2].head;
  EXPECT_FALSE(state().is_as_in(copy));
  EXPECT_NE(state().fingerprint(), before);
}

// As at a thread's last event.
TEST_F(HandBuiltFrames, WithoutACallerNothingIsKnown) {
  caller = {};
  EXPECT_EQ(state().fingerprint(), 0U);
  EXPECT_FALSE(state().is_as_in(copy));
}

TEST_F(HandBuiltFrames, BytesAreDeadOnlyIfAllWillBeOverwritten) {
  const Address dead = stack->overwritten_slot;
  EXPECT_TRUE(state().is_dead({dead, dead + 4}));
  EXPECT_TRUE(state().is_dead({dead + 3, dead + 4}));
  EXPECT_FALSE(state().is_dead({dead - 1, dead + 4}));
  EXPECT_FALSE(state().is_dead({dead, dead + 5}));
}

TEST_F(HandBuiltFrames, ATickMakesAStateDifferAndLeavesTheChainWhole) {
  for (FrameLink* link : {&stack->inner.caller, &stack->outer.caller}) {
    *link += kFrameLinkTick;
    EXPECT_FALSE(state().is_as_in(copy));
    EXPECT_TRUE(is_comparable());
  }
  caller.frame += kFrameLinkTick;
  EXPECT_TRUE(is_comparable());
}

TEST_F(HandBuiltFrames, NothingIsKnownOfACallerWithoutARecord) {
  caller.stack_pointer = address_of(&stack->below);  // The innermost record is that of the caller's caller.
  EXPECT_FALSE(is_comparable());
  caller.frame = 0;
  EXPECT_FALSE(is_comparable());
  EXPECT_FALSE(state().is_dead({stack->overwritten_slot, stack->overwritten_slot + 1}));
}

TEST_F(HandBuiltFrames, ALinkThatLeadsToNoOuterRecordIsNotFollowed) {
  const Address end = address_of(stack + 1);
  for (const Address link : {Address{8}, address_of(&stack->below), address_of(&stack->inner),
                             address_of(&stack->variable), end - 8, end, kFrameLinkTick - 8}) {
    stack->inner.caller = link;
    EXPECT_FALSE(is_comparable()) << link;
  }
}

TEST_F(HandBuiltFrames, ARecordThatWasOverwrittenIsNotTrusted) {
  const Description elsewhere = image[1];
  const FrameRecord sound = stack->outer;
  for (const FrameRecord& record :
       {FrameRecord{0, &elsewhere.head, sound.stack_pointer}, FrameRecord{0, sound.call, sound.stack_pointer + 8},
        FrameRecord{0, sound.call, caller.stack_pointer}}) {
    stack->outer = record;
    EXPECT_FALSE(is_comparable());
  }
}

TEST_F(HandBuiltFrames, APartOutsideTheStackIsNotRead) {
  const Address variable = stack->variable_slot;
  for (const Address outside : {Address{0}, caller.stack_pointer - 1, address_of(stack + 1) - 15, ~Address{0} - 7}) {
    stack->variable_slot = outside;
    EXPECT_FALSE(is_comparable()) << outside;
  }
  stack->variable_slot = variable;
  stack->dynamic_slot = caller.stack_pointer - 8;
  EXPECT_FALSE(is_comparable());
}

}  // namespace
}  // namespace fencepost::checker
