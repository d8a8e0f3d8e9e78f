#include "models/checker/runtime/marks/formula.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <span>

namespace fencepost::checker {
namespace {

std::string form(std::string_view head, const auto&... parts) {
  std::string text = "(" + std::string(head);
  ((text.append(" ").append(parts)), ...);
  return text + ")";
}

// Exact, for any number that a long double holds with up to so many places.
std::string literal(long double number, int places = 0) {
  std::array<char, 512> digits{};
  std::snprintf(digits.data(), digits.size(), "%.*Lf", places, std::fabs(number));
  return number < 0 ? form("-", digits.data()) : digits.data();
}

long double power_of_two(unsigned exponent) { return std::ldexp(1.0L, static_cast<int>(exponent)); }

// As a signed number of one bit.
std::string truth(const std::string& proposition) { return form("ite", proposition, "(- 1)", "0"); }

const char* relation_of(MarkOp op) {
  if (op == MarkOp::kEqual || op == MarkOp::kFEqual) return "=";
  if (op == MarkOp::kUnequal || op == MarkOp::kFUnequal) return "distinct";
  return op == MarkOp::kSLess || op == MarkOp::kULess || op == MarkOp::kFLess ? "<" : "<=";
}

}  // namespace

std::string Formula::comparison(const Term& term) {
  const bool is_unsigned = term.op == MarkOp::kULess || term.op == MarkOp::kUAtMost;
  const Number first = is_unsigned ? unsigned_of(term.first) : integer(term.first);
  return form(relation_of(term.op), first.text, (is_unsigned ? unsigned_of(term.second) : integer(term.second)).text);
}

std::string Formula::holds(Mark mark) {
  if (mark == kUnmarked) return "true";
  const Term& term = terms_[mark];
  if (term.op == MarkOp::kAnd && ++terms_seen_ <= kMostTerms) {
    const std::string first = holds(term.first);
    return form("and", first, holds(term.second));
  }
  if (term.op >= MarkOp::kEqual && term.op <= MarkOp::kUAtMost) return comparison(term);
  const bool negates =
      term.op == MarkOp::kXor && terms_[term.second].op == MarkOp::kConstant && terms_[term.second].constant == 1;
  return negates ? form("not", holds(term.first)) : form("distinct", integer(mark).text, "0");
}

Formula::Number Formula::variable(const char* sort, long double least, long double most) {
  const std::string name = "v" + std::to_string(names_++);
  text_ += form("declare-const", name, sort);
  return {name, least, most};
}

Formula::Number Formula::any_integer(unsigned width) {
  const Number any = variable("Int", -power_of_two(width - 1), power_of_two(width - 1) - 1);
  text_ += form("assert", form("<=", literal(any.least), any.text, form("-", literal(-any.least), "1")));
  return any;
}

Formula::Number Formula::named(const char* sort, const Number& number) {
  if (!number.text.starts_with('(')) return number;
  const std::string name = "v" + std::to_string(names_++);
  text_ += form("define-fun", name, "()", sort, number.text);
  return {name, number.least, number.most};
}

Formula::Number Formula::wrapped(const Number& number, unsigned width) {
  const long double half = power_of_two(width - 1);
  if (number.least >= -half && number.most < half) return number;
  const std::string whole = named("Int", number).text;
  const std::string fits = form("and", form("<=", literal(-half), whole), form("<", whole, literal(half)));
  const std::string rest = form("-", form("mod", form("+", whole, literal(half)), literal(2 * half)), literal(half));
  return {form("ite", fits, whole, rest), -half, half - 1};
}

Formula::Number Formula::unsigned_of(Mark mark) {
  Number number = integer(mark);
  const long double range = power_of_two(terms_[mark].width);
  if (number.least >= 0) return number;
  const std::string raised = form("+", number.text, literal(range));
  if (number.most < 0) return {raised, number.least + range, number.most + range};
  return named("Int", {form("ite", form("<", number.text, "0"), raised, number.text), 0, range - 1});
}

Formula::Number Formula::arithmetic(char sign, const Number& first, const Number& second) {
  const auto at = [&](long double one, long double other) {
    return sign == '+' ? one + other : sign == '-' ? one - other : sign == '*' ? one * other : one / other;
  };
  const auto [least, most] = std::minmax({at(first.least, second.least), at(first.least, second.most),
                                          at(first.most, second.least), at(first.most, second.most)});
  return {form(std::string(1, sign), first.text, second.text), least, most};
}

Formula::Number Formula::integer(Mark mark) {
  if (const auto known = integers_.find(mark); known != integers_.end()) return known->second;
  if (++terms_seen_ > kMostTerms) return {"0", 0, 0};
  const Term& term = terms_[mark];
  if (term.width == 0) return integers_[mark] = any_integer(1);  // It is used as a condition.
  return integers_[mark] = named("Int", wrapped(translate(term), term.width));
}

// The bits that both operands have are all that And, Or and Xor need.
Formula::Number Formula::bitwise(const Term& term) {
  const bool is_swapped = terms_[term.first].op == MarkOp::kConstant;
  const Number first = unsigned_of(is_swapped ? term.second : term.first);
  const Number second = unsigned_of(is_swapped ? term.first : term.second);
  const Term& mask = terms_[is_swapped ? term.first : term.second];
  Number common{"0", 0, std::min(first.most, second.most)};
  if (mask.op == MarkOp::kConstant) {
    for (unsigned begin = 0, end = 0; begin < term.width; begin = end + 1) {
      for (end = begin; end < term.width && (mask.constant >> end & 1U) != 0;) ++end;
      if (end == begin) continue;
      const std::string unit = literal(power_of_two(begin));
      const std::string run = form("mod", form("div", first.text, unit), literal(power_of_two(end - begin)));
      common.text = form("+", common.text, form("*", run, unit));
    }
  } else if (term.width == 1) {
    common.text = form("ite", form("=", first.text, "0"), "0", second.text);
  } else {
    common.text = variable("Int", 0, 0).text;
    text_ +=
        form("assert", form("and", form("<=", "0", common.text, first.text), form("<=", common.text, second.text)));
  }
  if (term.op == MarkOp::kAnd) return common;
  const std::string counted_twice = form("*", term.op == MarkOp::kOr ? "1" : "2", common.text);
  return {form("-", form("+", first.text, second.text), counted_twice), 0, first.most + second.most};
}

// It may have yet to be wrapped.
Formula::Number Formula::translate(const Term& term) {
  if (term.op == MarkOp::kConstant) {
    const auto low = static_cast<long double>(static_cast<std::uint64_t>(term.constant));
    const auto high = static_cast<long double>(static_cast<std::uint64_t>(term.constant >> 64U));
    if (high != 0) return {form("+", literal(high * power_of_two(64)), literal(low)), 0, power_of_two(term.width)};
    const long double number = low >= power_of_two(term.width - 1U) ? low - power_of_two(term.width) : low;
    return {literal(number), number, number};
  }
  if (term.op == MarkOp::kAnd || term.op == MarkOp::kOr || term.op == MarkOp::kXor) return bitwise(term);
  if (term.op >= MarkOp::kEqual && term.op <= MarkOp::kUAtMost) return {truth(comparison(term)), -1, 0};
  if (term.op >= MarkOp::kFAdd && term.op <= MarkOp::kOpaque) {
    const std::optional<Number> number = from_real(term);
    return number ? *number : any_integer(term.width);
  }
  const bool is_unsigned = term.op == MarkOp::kUDiv || term.op == MarkOp::kURem || term.op == MarkOp::kLShr ||
                           term.op == MarkOp::kUMin || term.op == MarkOp::kUMax ||
                           (term.op == MarkOp::kZExt && term.width > terms_[term.first].width);
  Number first = is_unsigned ? unsigned_of(term.first) : integer(term.first);
  if (term.op == MarkOp::kZExt || term.op == MarkOp::kSExt) return first;
  if (term.op == MarkOp::kUnknown) {
    const auto id = static_cast<std::uint64_t>(term.constant);
    if (std::ranges::count(unknowns_, id) == 0)
      text_ += form("declare-const", name_of(unknowns_.emplace_back(id)), "Int");
    text_ += form("assert", form("<=", "0", name_of(id), first.text));
    return {name_of(id), 0, first.most};
  }
  const Number second = is_unsigned ? unsigned_of(term.second) : integer(term.second);
  const long double size = std::max(-first.least, first.most);
  // The machine rounds towards zero, and the solver so that the remainder is never negative.
  const auto towards_zero = [&](const char* operation) {
    std::string plain = form(operation, first.text, second.text);
    if (first.least >= 0) return plain;
    return form("ite", form("<", first.text, "0"), form("-", form(operation, form("-", first.text), second.text)),
                plain);
  };
  switch (term.op) {
    case MarkOp::kAdd:
      return arithmetic('+', first, second);
    case MarkOp::kSub:
      return arithmetic('-', first, second);
    case MarkOp::kMul:
      return arithmetic('*', first, second);
    case MarkOp::kSDiv:
    case MarkOp::kUDiv: {
      if (second.least <= 0) return {towards_zero("div"), -size, size};
      const Number quotient = arithmetic('/', first, second);
      return {towards_zero("div"), std::floor(quotient.least), std::ceil(quotient.most)};
    }
    case MarkOp::kSRem:
    case MarkOp::kURem: {
      const long double most = std::min(size, std::max(-second.least, second.most));
      return {towards_zero("mod"), first.least < 0 ? -most : 0, most};
    }
    case MarkOp::kShl:
    case MarkOp::kLShr:
    case MarkOp::kAShr: {
      if (terms_[term.second].op != MarkOp::kConstant || second.least < 0 || second.least >= term.width)
        return any_integer(term.width);
      const long double factor = power_of_two(static_cast<unsigned>(second.least));
      if (term.op == MarkOp::kShl) return arithmetic('*', first, {literal(factor), factor, factor});
      return {form("div", first.text, literal(factor)), std::floor(first.least / factor), first.most / factor};
    }
    case MarkOp::kSMin:
    case MarkOp::kUMin:
      return {form("ite", form("<", first.text, second.text), first.text, second.text),
              std::min(first.least, second.least), std::min(first.most, second.most)};
    case MarkOp::kSMax:
    case MarkOp::kUMax:
      return {form("ite", form("<", first.text, second.text), second.text, first.text),
              std::max(first.least, second.least), std::max(first.most, second.most)};
    case MarkOp::kReading: {
      const Number time = named("Int", {form("+", first.text, second.text), 0, static_cast<long double>(horizon_)});
      text_ += form("assert", form("<=", "0", time.text, literal(time.most)));
      return time;
    }
    default:
      return any_integer(term.width);
  }
}

// An integer that is computed from floating-point numbers.
std::optional<Formula::Number> Formula::from_real(const Term& term) {
  if (term.op < MarkOp::kFToInteger || term.op == MarkOp::kOpaque) return std::nullopt;
  const std::optional<Number> first = real(term.first);
  if (!first) return std::nullopt;
  if (term.op == MarkOp::kFToInteger) {
    const std::string& text = first->text;
    return Number{form("ite", form("<", text, "0.0"), form("-", form("to_int", form("-", text))), form("to_int", text)),
                  std::floor(first->least), std::ceil(first->most)};
  }
  const std::optional<Number> second = real(term.second);
  if (!second) return std::nullopt;
  return Number{truth(form(relation_of(term.op), first->text, second->text)), -1, 0};
}

// What the operation gives before it is rounded. Nothing, if that could be infinite or not a number.
std::optional<Formula::Number> Formula::exact_real(const Term& term) {
  if (term.op == MarkOp::kFFromSigned || term.op == MarkOp::kFFromUnsigned) {
    const Number whole = term.op == MarkOp::kFFromSigned ? integer(term.first) : unsigned_of(term.first);
    return Number{form("to_real", whole.text), whole.least, whole.most};
  }
  if (term.op < MarkOp::kFAdd || term.op > MarkOp::kFResize) return std::nullopt;
  std::optional<Number> first = real(term.first);
  if (!first || term.op == MarkOp::kFResize) return first;
  const std::optional<Number> second = real(term.second);
  if (!second) return std::nullopt;
  const bool is_by_constant = terms_[term.second].op == MarkOp::kConstant;
  if (term.op == MarkOp::kFDiv && (!is_by_constant || second->least == 0)) return std::nullopt;
  if (term.op == MarkOp::kFMul && !is_by_constant && terms_[term.first].op != MarkOp::kConstant) return std::nullopt;
  return arithmetic("+-*/"[static_cast<int>(term.op) - static_cast<int>(MarkOp::kFAdd)], *first, *second);
}

// Rounding moves a number by a small part of itself, and keeps the order of any two.
std::optional<Formula::Number> Formula::real(Mark mark) {
  constexpr long double kLargest = 1e30L;  // Neither this nor its inverse overflows a float.
  constexpr int kPlacesOfSmallest = 160;
  constexpr std::size_t kMostOrderedRoundings = 24;
  if (const auto known = reals_.find(mark); known != reals_.end()) return known->second;
  const Term& term = terms_[mark];
  if (++terms_seen_ > kMostTerms || (term.width != 32 && term.width != 64)) return std::nullopt;
  if (term.op == MarkOp::kConstant) {
    const long double number = term.width == 32 ? std::bit_cast<float>(static_cast<std::uint32_t>(term.constant))
                                                : std::bit_cast<double>(static_cast<std::uint64_t>(term.constant));
    const bool is_moderate = std::fabs(number) < kLargest && std::fabs(number) > 1 / kLargest;
    if (number != 0 && !is_moderate) return std::nullopt;
    return reals_[mark] = named("Real", {literal(number, kPlacesOfSmallest), number, number});
  }
  const std::optional<Number> unnamed = exact_real(term);
  if (!unnamed || std::max(-unnamed->least, unnamed->most) > kLargest) return reals_[mark] = std::nullopt;
  const Number exact = named("Real", *unnamed);
  const bool is_whole = term.op == MarkOp::kFFromSigned || term.op == MarkOp::kFFromUnsigned;
  if (is_whole && std::max(-exact.least, exact.most) <= power_of_two(term.width == 32 ? 24 : 53))
    return reals_[mark] = exact;
  const long double error = 1 / power_of_two(term.width == 32 ? 23 : 52);
  const Number rounded =
      variable("Real", exact.least - std::fabs(exact.least) * error, exact.most + std::fabs(exact.most) * error);
  const std::string smaller = form("*", literal(1 - error, 52), exact.text);
  const std::string larger = form("*", literal(1 + error, 52), exact.text);
  text_ +=
      form("assert", form("or", form("<=", smaller, rounded.text, larger), form("<=", larger, rounded.text, smaller)));
  for (const Rounding& other : std::span(roundings_).last(std::min(roundings_.size(), kMostOrderedRoundings))) {
    const bool has_constant = terms_[term.second].op == MarkOp::kConstant;
    if (other.term->op != term.op || other.term->width != term.width ||
        (has_constant && other.term->second != term.second))
      continue;
    for (const char* order : {"<=", ">="})
      orderings_ +=
          form("assert", form("=>", form(order, exact.text, other.exact), form(order, rounded.text, other.rounded)));
  }
  roundings_.push_back({exact.text, rounded.text, &term});
  return reals_[mark] = rounded;
}

}  // namespace fencepost::checker
