// What a thread asks to do next, and what that does to a value.
#pragma once

#include <cstdint>

#include "models/checker/engine/terms.hpp"

namespace fencepost::checker {

/// A small number that the program gives to each atomic object, lock and condition variable.
using LocationId = std::uint32_t;

enum class Kind : std::uint8_t {
  kLoad,
  kStore,
  kUpdate,  ///< Reads, and may write in the same step.
  kFence,
  kSpawn,
  kJoin,
  kFinish,
  kWait,    ///< Marks where a thread joins the waiters of a location. It neither reads nor writes.
  kNotify,  ///< Likewise a mark. The two matter only to whether a sleeper stays asleep.
  kWake,    ///< Decides how a wait ends: see Wake.
  // These are never performed.
  kSleep,  ///< The thread is in a wait, and only a notification would end it.
  kCut,    ///< The thread was stopped at a bound.
  kHalt,   ///< The program found a reason to end the search.
  kPark,   ///< In a graph only: the thread's next read is put off, and will read no write that came before.
};

/// The variants of a kWake event.
enum Wake : std::uint8_t {
  kWoken = 0,        ///< An untimed wait returns, notified or not...
  kStaysAsleep = 1,  ///< ...or never does.
  kTimedOut = 0,     ///< A timed wait runs out...
  kWokenEarly = 1,   ///< ...or returns before that.
};

enum class Op : std::uint8_t {
  kExchange,
  kAdd,
  kAnd,
  kOr,
  kXor,
  kNand,
  kCas,
  kOverwrite,   ///< A store to part of a wider location. It keeps the other bytes, and learns nothing.
  kTakeTurn,    ///< As kAdd, on a counter that puts the library's calls in one order. No loop repeats one unnoticed.
  kTakePermit,  ///< Subtracts one, and fails at zero.
  kAddUnless,   ///< Fails if the value shares a bit with `expected`.
  kBeginOnce,   ///< Turns kOnceNew into kOnceRunning. Blocks on kOnceRunning, and fails on anything else.
};
inline constexpr Value kOnceNew = 0;
inline constexpr Value kOnceRunning = 1;
inline constexpr Value kOnceDone = 2;

struct Action {
  Value operand = 0;  ///< For the kWait of a condition variable, the address of the mutex.
  Value expected = 0;
  Value initial = 0;  ///< What the location holds before any write of the graph.
  LocationId location = 0;
  Kind kind = Kind::kHalt;
  Op op = Op::kExchange;
  Order order = Order::kRelaxed;
  Order failure = Order::kRelaxed;  ///< The order of an update that fails, and so only reads.
  std::uint8_t offset = 0;          ///< The bytes accessed, within a location that is accessed in several sizes.
  std::uint8_t size = 0;
  ThreadId other = 0;          ///< The thread spawned or joined.
  bool mixed : 1 = false;      ///< The location is accessed in several sizes.
  bool weak : 1 = false;       ///< The update may fail although it could succeed.
  bool blocks : 1 = false;     ///< The update waits until it can succeed.
  bool internal : 1 = false;   ///< Part of a lock or the like, rather than an atomic operation of the program.
  bool timed : 1 = false;      ///< kWait and kWake.
  bool all : 1 = false;        ///< kNotify wakes every waiter. kFinish ends the whole process.
  bool on_change : 1 = false;  ///< kWait follows a read of the location, as in atomic::wait and futexes.
  bool shared : 1 = false;     ///< kWait and kNotify of a futex that is not private. They meet only their own kind.
  bool of_reader : 1 = false;  ///< It takes or gives back a lock that readers share. They do not synchronise.
  bool may_take_notify : 1 = false;  ///< A kWait that may use up a notification and still report that it ran out.

  [[nodiscard]] bool reads() const { return kind == Kind::kLoad || kind == Kind::kUpdate; }
  [[nodiscard]] bool accesses() const { return kind <= Kind::kUpdate; }
  [[nodiscard]] unsigned bytes() const { return ((1U << size) - 1U) << offset; }
  [[nodiscard]] bool overlaps(const Action& other_action) const {
    return !mixed || (bytes() & other_action.bytes()) != 0;
  }

  /// The accessed bytes of a location's value.
  [[nodiscard]] Value part_of(Value whole) const { return mixed ? (whole >> (8U * offset)) & bits() : whole; }

  [[nodiscard]] Value bits() const { return size <= 8 ? Value{~std::uint64_t{0} >> (64U - 8U * size)} : ~Value{0}; }
};

struct Effect {
  enum Type : std::uint8_t { kReads, kWrites, kBlocks };
  Type type;
  Value after;  ///< The location's whole value.
};

/// What a load or an update does when the location holds `whole`.
inline Effect effect_of(const Action& action, Value whole) {
  if (action.kind == Kind::kLoad) return {Effect::kReads, whole};
  const Value old = action.part_of(whole);
  const auto writes = [&](Value part) -> Effect {
    if (!action.mixed) return {Effect::kWrites, part & action.bits()};
    return {Effect::kWrites, whole ^ (((old ^ part) & action.bits()) << (8U * action.offset))};
  };
  const Effect fails{action.blocks ? Effect::kBlocks : Effect::kReads, whole};
  switch (action.op) {
    case Op::kExchange:
    case Op::kOverwrite:
      return writes(action.operand);
    case Op::kAdd:
    case Op::kTakeTurn:
      return writes(old + action.operand);
    case Op::kAnd:
      return writes(old & action.operand);
    case Op::kOr:
      return writes(old | action.operand);
    case Op::kXor:
      return writes(old ^ action.operand);
    case Op::kNand:
      return writes(~(old & action.operand));
    case Op::kCas:
      return old == action.expected ? writes(action.operand) : fails;
    case Op::kTakePermit:
      return old != 0 ? writes(old - 1) : fails;
    case Op::kAddUnless:
      return (old & action.expected) == 0 ? writes(old + action.operand) : fails;
    case Op::kBeginOnce:
      if (old == kOnceNew) return writes(kOnceRunning);
      return {old == kOnceRunning ? Effect::kBlocks : Effect::kReads, whole};
  }
  __builtin_unreachable();
}

/// Says that a thread's latest events were one round of a loop which the search can do without.
struct Round {
  enum Type : std::uint8_t {
    kNone,
    kIdle,        ///< The thread is back where it was, and left nothing for others to see.
    kSuperseded,  ///< The thread is where another execution takes it with fewer reads.
  };
  Type type = kNone;
  bool retractable = false;  ///< Program::retract can take back the round's last event.
  bool blocking = false;     ///< The loop stands for a blocking wait of the standard library.
  std::uint16_t length = 0;  ///< In events.
};

}  // namespace fencepost::checker
