// Binary relations on at most 64 events, with the operators that memory models are written in.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace fencepost::testing::checker {

class Relation {
 public:
  static constexpr std::size_t kMostEvents = 64;

  /// The pairs of events below `size` for which `related` holds.
  template <class Predicate>
  Relation(std::size_t size, Predicate related) : size_(size) {
    for (std::size_t a = 0; a < size; ++a) {
      for (std::size_t b = 0; b < size; ++b) rows_[a] |= std::uint64_t{related(a, b)} << b;
    }
  }

  /// The identity on the events below `size` that are `chosen`.
  template <class Predicate>
  static Relation identity(std::size_t size, Predicate chosen) {
    Relation result(size);
    for (std::size_t a = 0; a < size; ++a) result.rows_[a] = std::uint64_t{chosen(a)} << a;
    return result;
  }

  [[nodiscard]] bool has(std::size_t a, std::size_t b) const { return ((rows_[a] >> b) & 1U) != 0; }

  Relation operator|(const Relation& other) const {
    return by_rows([&](std::size_t a) { return rows_[a] | other.rows_[a]; });
  }
  Relation operator&(const Relation& other) const {
    return by_rows([&](std::size_t a) { return rows_[a] & other.rows_[a]; });
  }
  Relation operator-(const Relation& other) const {
    return by_rows([&](std::size_t a) { return rows_[a] & ~other.rows_[a]; });
  }
  /// Composition: this relation, then the other.
  Relation operator*(const Relation& other) const {
    return by_rows([&](std::size_t a) {
      std::uint64_t row = 0;
      for (std::uint64_t via = rows_[a]; via != 0; via &= via - 1) {
        row |= other.rows_[static_cast<std::size_t>(std::countr_zero(via))];
      }
      return row;
    });
  }

  /// The reflexive closure.
  [[nodiscard]] Relation maybe() const {
    return by_rows([&](std::size_t a) { return rows_[a] | std::uint64_t{1} << a; });
  }
  /// The transitive closure.
  [[nodiscard]] Relation plus() const {
    Relation result = *this;
    for (std::size_t via = 0; via < size_; ++via) {
      for (std::size_t a = 0; a < size_; ++a) result.rows_[a] |= result.has(a, via) ? result.rows_[via] : 0;
    }
    return result;
  }

  [[nodiscard]] bool is_empty() const { return rows_ == Rows{}; }
  [[nodiscard]] bool is_irreflexive() const {
    for (std::size_t a = 0; a < size_; ++a) {
      if (has(a, a)) return false;
    }
    return true;
  }
  [[nodiscard]] bool is_acyclic() const { return plus().is_irreflexive(); }

 private:
  using Rows = std::array<std::uint64_t, kMostEvents>;

  explicit Relation(std::size_t size) : size_(size) {}

  template <class Row>
  [[nodiscard]] Relation by_rows(Row row) const {
    Relation result = *this;
    for (std::size_t a = 0; a < size_; ++a) result.rows_[a] = row(a);
    return result;
  }

  std::size_t size_;
  Rows rows_{};
};

}  // namespace fencepost::testing::checker
