// Turns terms into SMT-LIB, in the arithmetic of whole and real numbers, where a solver divides far faster than in that
// of bits. Each term is a signed number, which wraps round as the machine's does.
//
// Soundness: every course of the environment satisfies the text. What has no exact form here, such as a product's
// rounding or a shift by a varying distance, is a variable that may take any value that the real one could, or more.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "models/checker/runtime/marks/terms.hpp"

namespace fencepost::checker {

class Formula {
 public:
  /// No reading of a clock is later than `horizon`.
  Formula(const Terms& terms, std::int64_t horizon) : terms_(terms), horizon_(horizon) {}

  /// The proposition that a term of one bit is set. Unmarked, it is true.
  std::string holds(Mark mark);

  /// All that the propositions so far need.
  [[nodiscard]] const std::string& declarations() const { return text_; }
  /// That rounding keeps the order of like results. It is true, and seldom needed, and slows the solver down.
  [[nodiscard]] const std::string& orderings() const { return orderings_; }
  /// The ids of the unknowns among them. `name_of` gives their variables.
  [[nodiscard]] const std::vector<std::uint64_t>& unknowns() const { return unknowns_; }
  static std::string name_of(std::uint64_t unknown) { return "u" + std::to_string(unknown); }

  /// The propositions then mean nothing.
  [[nodiscard]] bool is_too_large() const { return terms_seen_ > kMostTerms; }

 private:
  static constexpr std::size_t kMostTerms = 2000;

  // With bounds on its value, which spare most operations their wrapping.
  struct Number {
    std::string text;
    long double least;
    long double most;
  };
  struct Rounding {
    std::string exact;
    std::string rounded;
    const Term* term;
  };

  std::string comparison(const Term& term);
  Number integer(Mark mark);
  Number translate(const Term& term);
  Number bitwise(const Term& term);
  std::optional<Number> real(Mark mark);
  std::optional<Number> exact_real(const Term& term);
  std::optional<Number> from_real(const Term& term);
  Number unsigned_of(Mark mark);
  Number variable(const char* sort, long double least, long double most);
  Number any_integer(unsigned width);
  Number named(const char* sort, const Number& number);
  Number wrapped(const Number& number, unsigned width);
  static Number arithmetic(char sign, const Number& first, const Number& second);

  const Terms& terms_;
  std::int64_t horizon_;
  std::string text_;
  std::string orderings_;
  std::vector<std::uint64_t> unknowns_;
  std::unordered_map<Mark, Number> integers_;
  std::unordered_map<Mark, std::optional<Number>> reals_;
  std::vector<Rounding> roundings_;
  std::size_t terms_seen_ = 0;
  std::size_t names_ = 0;
};

}  // namespace fencepost::checker
