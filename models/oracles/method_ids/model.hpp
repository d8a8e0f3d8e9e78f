// The id table's specification as plain values, and a real table held to it. RapidCheck and libFuzzer both drive it.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <vector>
#include "models/oracles/method_ids/fixtures.hpp"

namespace fencepost::method_ids_test {

inline constexpr std::size_t kLoaders = 3;
inline constexpr std::size_t kMethods = 4;

enum class Kind { kAdd, kAddAll, kGetOrAdd, kEnsure, kEndReservation, kReplace, kDestroy, kPurge, kUnload, kForge };
inline constexpr std::size_t kKinds = 10;

struct Operation {
  Kind kind = Kind::kAdd;
  std::size_t loader = 0;  // Its adds go through its reservation while it has one.
  std::size_t method = 0;
  std::size_t number = 0;  // How many ids; or which, counted back from the latest.
  std::uint64_t bits = 0;  // The bits of that id that kForge flips.
};

// Ids are known by the order in which they were made.
struct Model {
  struct Id {
    std::size_t loader;
    std::optional<std::size_t> method;  // None once the id is dead.
  };

  [[nodiscard]] std::optional<std::size_t> target(const Operation& op) const {
    return ids.empty() ? std::nullopt : std::optional(ids.size() - 1 - op.number % ids.size());
  }

  // Returns whether the operation changes an id.
  bool apply(const Operation& op) {
    Id* id = target(op) ? &ids[*target(op)] : nullptr;
    const bool live = id != nullptr && id->method;
    switch (op.kind) {
      case Kind::kGetOrAdd:
        if (auto& cached = caches[op.loader][op.method]; !cached || !ids[*cached].method) {
          cached = ids.size();
          ids.push_back({op.loader, op.method});
          return true;
        }
        return false;
      case Kind::kAdd:
      case Kind::kAddAll:
        for (std::size_t i = 0; i < (op.kind == Kind::kAdd ? 1 : op.number); ++i) {
          ids.push_back({op.loader, (op.method + i) % kMethods});
        }
        return true;
      case Kind::kReplace:
        if (live) {
          id->method = op.method;
        }
        return live;
      case Kind::kDestroy:
      case Kind::kPurge:
        if (!live || id->loader != op.loader || (op.kind == Kind::kPurge && id->method != op.method)) {
          return false;
        }
        id->method.reset();
        return true;
      case Kind::kUnload:
        for (Id& each : ids) {
          each.method = each.loader == op.loader ? std::nullopt : each.method;
        }
        return true;
      default:
        return false;
    }
  }

  std::vector<Id> ids;
  std::array<std::array<std::optional<std::size_t>, kMethods>, kLoaders> caches;
};

// Throws std::runtime_error when the table departs from the model.
template <MethodIdSizes kSizes>
class CheckedTable {
 public:
  // Runs `op` on the table, and returns the model after it. If ids run out, nothing may have changed.
  Model run(const Model& before, const Operation& op) {
    Model after = before;
    const bool changes = after.apply(op);
    try {
      perform(op, before, after, changes);
    } catch (const OutOfMethodIds&) {
      ++refusals_;
      after = before;
    }
    compare(after);
    return after;
  }

  [[nodiscard]] std::size_t refusals() const { return refusals_; }

  // No bits resolve but those of the live ids.
  void sweep_for_strays(const Model& model) const {
    require(sweep(table_, kSizes.generations + 2) == live_ids(model, std::nullopt),
            "an id that was never made resolves");
  }

 private:
  struct Loader {
    LoaderIds<Method, kSizes> ids;
    std::optional<typename LoaderIds<Method, kSizes>::Reservation> reservation{};
    std::size_t reserved = 0;
    std::array<std::atomic<MethodId>, kMethods> caches{};
  };

  static void require(bool condition, const char* fault) {
    if (!condition) {
      throw std::runtime_error(fault);
    }
  }

  static std::size_t live_ids(const Model& model, std::optional<std::size_t> loader) {
    return static_cast<std::size_t>(std::ranges::count_if(
        model.ids, [&](const Model::Id& id) { return id.method && id.loader == loader.value_or(id.loader); }));
  }

  [[nodiscard]] Method* method_of(const Model::Id& id) const { return id.method ? methods_[*id.method] : nullptr; }
  [[nodiscard]] bool was_made(MethodId id) const { return std::ranges::find(made_, id) != made_.end(); }

  void record(MethodId id) {
    require(id != MethodId::kNone && !was_made(id), "an id is null, or was made twice");
    made_.push_back(id);
  }

  // add(adder) makes `count` ids, which a reservation with room must not refuse.
  template <typename Add>
  static MethodId add_through(Loader& loader, std::size_t count, Add add) {
    try {
      const MethodId id = loader.reservation ? add(*loader.reservation) : add(loader.ids);
      loader.reserved -= std::min(loader.reserved, count);
      return id;
    } catch (const OutOfMethodIds&) {
      require(loader.reserved == 0, "a reserved add was refused");
      throw;
    }
  }

  void perform(const Operation& op, const Model& before, const Model& after, bool changes) {
    Loader& loader = loaders_[op.loader];
    Method* method = methods_[op.method];
    const auto target = before.target(op);
    const MethodId id = target ? made_[*target] : MethodId::kNone;
    switch (op.kind) {
      case Kind::kAdd:
        return record(add_through(loader, 1, [&](auto& adder) { return adder.add(method); }));
      case Kind::kAddAll:
        return add_class(loader, std::span(after.ids).subspan(before.ids.size()));
      case Kind::kGetOrAdd: {
        auto& cache = loader.caches[op.method];
        const MethodId got = add_through(loader, changes, [&](auto& adder) { return adder.get_or_add(cache, method); });
        if (changes) {
          record(got);
        }
        return require(got == made_[*after.caches[op.loader][op.method]], "a method got a second id");
      }
      case Kind::kEnsure:
        end_reservation(loader);
        loader.reservation.emplace(loader.ids.ensure(op.number));
        loader.reserved = op.number;
        return;
      case Kind::kEndReservation:
        return end_reservation(loader);
      case Kind::kReplace:
        return require(table_.replace(id, method) == (changes ? method_of(before.ids[*target]) : nullptr),
                       "replace gave the wrong answer");
      case Kind::kDestroy:
        return require(loader.ids.destroy(id) == changes, "destroy gave the wrong answer");
      case Kind::kPurge:
        return require(loader.ids.purge(id, method) == changes, "purge gave the wrong answer");
      case Kind::kUnload:
        end_reservation(loader);
        return loader.ids.clear();
      case Kind::kForge: {
        const MethodId forged{bits_of(id) ^ op.bits};
        return require(was_made(forged) || (!table_.contains(forged) && table_.replace(forged, method) == nullptr &&
                                            !loader.ids.destroy(forged)),
                       "a forged id was accepted");
      }
    }
  }

  void add_class(Loader& loader, std::span<const Model::Id> wanted) {
    std::vector<Method*> methods(wanted.size());
    std::ranges::transform(wanted, methods.begin(), [&](const Model::Id& id) { return method_of(id); });
    std::vector<MethodId> ids(wanted.size());
    loader.ids.add_all(methods, ids);
    for (const MethodId id : ids) {
      record(id);
    }
  }

  static void end_reservation(Loader& loader) {
    loader.reservation.reset();
    loader.reserved = 0;
  }

  void compare(const Model& model) const {
    for (std::size_t i = 0; i < made_.size(); ++i) {
      require(table_.resolve(made_[i]) == method_of(model.ids[i]), "an id resolves to the wrong method");
      const std::size_t loader = (i + made_.size()) % kLoaders;
      require(loaders_[loader].ids.contains(made_[i]) == (model.ids[i].method && model.ids[i].loader == loader),
              "a loader contains the wrong ids");
      require(table_.pin(made_[i]).get() == method_of(model.ids[i]), "a pin holds the wrong method");
    }
    for (std::size_t loader = 0; loader < kLoaders; ++loader) {
      require(loaders_[loader].ids.count() == live_ids(model, loader), "a loader's count is wrong");
    }
  }

  MethodIdTable<Method, kSizes> table_;
  std::array<Loader, kLoaders> loaders_{{{LoaderIds(table_)}, {LoaderIds(table_)}, {LoaderIds(table_)}}};
  Methods methods_{kMethods};
  std::vector<MethodId> made_;
  std::size_t refusals_ = 0;
};

}  // namespace fencepost::method_ids_test
