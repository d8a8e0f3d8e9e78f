// The id table follows its model through any sequence of operations, while slots are reused and retired.
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/state.h>

#include <array>
#include <iostream>
#include <ostream>
#include "models/oracles/method_ids/model.hpp"

namespace fencepost::method_ids_test {
namespace {

// Room for any sequence, so that a refusal is a fault.
using Roomy = CheckedTable<MethodIdSizes{
    .first_block = 2, .largest_block = 8, .segment = 16, .segments = 512, .generations = 3, .thread_run = 4}>;

std::size_t commands_run = 0;

// Uniform at every size of test, where rc::gen::inRange alone keeps to small values at first.
std::size_t pick_below(std::size_t limit) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, limit));
}

struct Command : rc::state::Command<Model, Roomy> {
  void apply(Model& model) const override { model.apply(op); }
  void run(const Model& model, Roomy& table) const override {
    table.run(model, op);
    RC_ASSERT(table.refusals() == 0U);
    ++commands_run;
  }
  void show(std::ostream& out) const override {
    constexpr std::array<const char*, kKinds> kNames{"add",     "add_all", "get_or_add", "ensure", "end_reservation",
                                                     "replace", "destroy", "purge",      "unload", "forge"};
    out << kNames[static_cast<std::size_t>(op.kind)] << " loader=" << op.loader << " method=" << op.method
        << " number=" << op.number << " bits=" << op.bits;
  }

  Operation op{static_cast<Kind>(pick_below(kKinds)), pick_below(kLoaders), pick_below(kMethods), pick_below(20),
               std::uint64_t{1} << pick_below(64)};
};

TEST(MethodIdProperties, TheTableFollowsItsModel) {
  ASSERT_TRUE(rc::check([] {
    Roomy table;
    // Long enough to wear slots out.
    const auto commands =
        *rc::gen::scale(4, rc::state::gen::commands(Model{}, rc::state::gen::execOneOfWithArgs<Command>()));
    rc::state::runAll(commands, Model{}, table);
  }));
  std::cout << "covered: " << commands_run << " commands of " << kKinds << " kinds, on " << kLoaders << " loaders\n";
}

}  // namespace
}  // namespace fencepost::method_ids_test
