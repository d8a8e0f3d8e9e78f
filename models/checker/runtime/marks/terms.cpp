#include "models/checker/runtime/marks/terms.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>

namespace fencepost::checker {
namespace {

// What is known of an operand's bits.
struct Bits {
  Value value;
  Value unknown;

  [[nodiscard]] Value may_be_one() const { return value | unknown; }
  [[nodiscard]] Value may_be_zero() const { return ~value | unknown; }
};

Value sign_extended(Value bits, unsigned width) {
  return (bits >> (width - 1) & 1U) != 0 ? bits | ~low_ones(width) : bits;
}

// The bits of the result that these bits of the operands can change. It may give too many, and never too few.
Value spread(MarkForm form, Bits first, Value in_first, Bits second, Value in_second) {
  const Value any = in_first | in_second;
  const bool shifts_by_known = second.unknown == 0 && second.value < form.width;
  const auto distance = static_cast<unsigned>(second.value);
  if (any == 0) return 0;
  switch (form.op) {
    case MarkOp::kAnd:
      return (in_first & second.may_be_one()) | (in_second & first.may_be_one());
    case MarkOp::kOr:
      return (in_first & second.may_be_zero()) | (in_second & first.may_be_zero());
    case MarkOp::kXor:
    case MarkOp::kZExt:
      return any;
    case MarkOp::kSExt:
      return sign_extended(any, form.operand_width);
    case MarkOp::kMul:
      if (first.may_be_one() == 0 || second.may_be_one() == 0) return 0;
      [[fallthrough]];
    case MarkOp::kAdd:
    case MarkOp::kSub:
      return any | -any;  // A carry goes only upwards.
    case MarkOp::kShl:
      return shifts_by_known ? any << distance : ~Value{0};
    case MarkOp::kLShr:
      return shifts_by_known ? any >> distance : ~Value{0};
    case MarkOp::kAShr:
      return shifts_by_known ? sign_extended(any >> distance, form.width - distance) : ~Value{0};
    case MarkOp::kEqual:
    case MarkOp::kUnequal:
      return ((first.value ^ second.value) & ~(first.unknown | second.unknown)) != 0 ? 0 : 1;
    default:
      return ~Value{0};
  }
}

bool is_comparison(MarkOp op) { return op >= MarkOp::kEqual && op <= MarkOp::kUAtMost; }

Value evaluate(MarkOp op, Marked first, Marked second) {
  switch (op) {
    case MarkOp::kAdd:
    case MarkOp::kReading:
      return first.value + second.value;
    case MarkOp::kSub:
      return first.value - second.value;
    case MarkOp::kMul:
      return first.value * second.value;
    case MarkOp::kSDiv:
      return Marked::of(first.number() / second.number()).value;
    case MarkOp::kSRem:
      return Marked::of(first.number() % second.number()).value;
    case MarkOp::kAnd:
      return first.value & second.value;
    case MarkOp::kOr:
      return first.value | second.value;
    case MarkOp::kXor:
      return first.value ^ second.value;
    case MarkOp::kShl:
      return first.value << second.value;
    case MarkOp::kLShr:
      return first.value >> second.value;
    case MarkOp::kEqual:
      return Value{first.value == second.value};
    case MarkOp::kSLess:
      return Value{first.number() < second.number()};
    case MarkOp::kULess:
      return Value{first.value < second.value};
    case MarkOp::kSMax:
      return Marked::of(std::max(first.number(), second.number())).value;
    default:
      __builtin_trap();
  }
}

}  // namespace

std::size_t Terms::Hash::operator()(const Term& term) const {
  auto hash = static_cast<std::size_t>(term.constant + term.uninitialised);
  boost::hash_combine(hash, std::uint64_t{term.first} << 32U | term.second);
  return hash + static_cast<std::size_t>(term.op);
}

void Terms::clear() {
  marks_.clear();
  terms_.assign({{}, {.uninitialised = ~Value{0}}, {}});
  ++generation_;
}

Mark Terms::intern(const Term& term) {
  const auto [known, is_new] = marks_.try_emplace(term, static_cast<Mark>(terms_.size()));
  if (is_new) terms_.push_back(term);
  return known->second;
}

Mark Terms::as_operand(Marked operand, unsigned width) {
  if (varies(operand.mark) && terms_[operand.mark].width != 0) return operand.mark;
  Term term = varies(operand.mark) ? terms_[operand.mark] : Term{.constant = operand.value};
  term.width = static_cast<std::uint8_t>(width);
  return intern(term);
}

Mark Terms::unknown(Unknown which, std::uint64_t most) {
  return intern({which.id(), low_ones(64), 0, as_operand({most}, 64), kUnmarked, MarkOp::kUnknown, 64});
}

Mark Terms::opaque(std::uint64_t number) {
  return intern({.constant = number, .varying = ~Value{0}, .op = MarkOp::kOpaque});
}

Mark Terms::uninitialised(Value bits, unsigned width, bool is_doubtful) {
  if (bits == 0 || (bits == low_ones(width) && !is_doubtful)) return bits == 0 ? kUnmarked : kUninitialised;
  return intern({.uninitialised = bits, .is_doubtful = is_doubtful});
}

// A timespec that is made one number again, x / 1e9 * 1000 + x % 1e9 / 1e6, is x / 1e6. A solver takes long to see
// that.
Mark Terms::rejoined(Mark whole_units, Mark rest) {
  const auto constant_in = [&](const Term& term, MarkOp op) {
    return term.op == op && term.width == 64 && terms_[term.second].op == MarkOp::kConstant
               ? terms_[term.second].constant
               : 0;
  };
  const Term& product = terms_[whole_units];
  const Term& quotient = terms_[product.first];
  Value unit = 1;
  for (; constant_in(terms_[rest], MarkOp::kSDiv) != 0 && unit <= INT32_MAX; rest = terms_[rest].first)
    unit *= constant_in(terms_[rest], MarkOp::kSDiv);
  const Value divisor = constant_in(quotient, MarkOp::kSDiv);
  const bool fits = divisor != 0 && divisor <= INT32_MAX && unit <= INT32_MAX && terms_[rest].first == quotient.first &&
                    constant_in(terms_[rest], MarkOp::kSRem) == divisor &&
                    constant_in(product, MarkOp::kMul) * unit == divisor;
  if (!fits) return kUnmarked;
  return unit == 1 ? quotient.first : operate({MarkOp::kSDiv, 64, 64}, {0, quotient.first}, {unit});
}

Mark Terms::operate(MarkForm form, Marked first, Marked second, std::uint64_t function) {
  for (Marked* operand : {&first, &second}) {
    if (operand->mark == kOfPointer)
      operand->mark = is_filled(static_cast<std::uint64_t>(operand->value)) ? kUninitialised : kUnmarked;
  }
  if (first.mark == kUnmarked && second.mark == kUnmarked) return kUnmarked;
  const Term& one = terms_[first.mark];
  const Term& other = terms_[second.mark];
  const Value all = low_ones(form.op == MarkOp::kOpaque ? kWidestMarked : form.operand_width);
  const Bits left{first.value, (one.varying | one.uninitialised) & all};
  const Bits right{second.value, (other.varying | other.uninitialised) & all};
  Term term{.constant = form.op == MarkOp::kOpaque ? function : 0, .op = form.op, .width = form.width};
  term.varying = spread(form, left, one.varying & all, right, other.varying & all) & low_ones(form.width);
  term.uninitialised =
      spread(form, left, one.uninitialised & all, right, other.uninitialised & all) & low_ones(form.width);
  // An opaque function may only move bits about, as those on vectors do.
  term.is_doubtful = term.uninitialised != 0 && (one.is_doubtful || other.is_doubtful ||
                                                 (form.op == MarkOp::kOpaque && first.mark != kUninitialised));
  if (term.varying == 0) return uninitialised(term.uninitialised, form.width, term.is_doubtful);
  if (form.op == MarkOp::kAdd && term.uninitialised == 0) {
    if (const Mark whole = rejoined(first.mark, second.mark)) return whole;
  }
  // That is how the parts of a structure are put together, and a sum is far easier to reason about.
  if (form.op == MarkOp::kOr && (left.may_be_one() & right.may_be_one()) == 0) term.op = MarkOp::kAdd;
  term.first = as_operand(first, form.operand_width);
  term.second = as_operand(second, form.operand_width);
  return intern(term);
}

Marked Terms::apply(MarkOp op, Marked first, Marked second, unsigned width) {
  const bool changes_nothing = op == MarkOp::kAdd || op == MarkOp::kOr || op == MarkOp::kShl || op == MarkOp::kLShr;
  if (changes_nothing && second.mark == kUnmarked && second.value == 0) return first;
  if (op == MarkOp::kSMax && first.mark == second.mark && first.mark != kUnmarked) return first;
  const MarkForm form{op, static_cast<std::uint8_t>(is_comparison(op) ? 1 : width), static_cast<std::uint8_t>(width)};
  return {evaluate(op, first, second) & low_ones(form.width), operate(form, first, second)};
}

Marked Terms::resize(Marked value, unsigned from, unsigned to) {
  if (from == to) return value;
  const MarkForm form{MarkOp::kZExt, static_cast<std::uint8_t>(to), static_cast<std::uint8_t>(from)};
  return {value.value & low_ones(to), operate(form, value, {})};
}

}  // namespace fencepost::checker
