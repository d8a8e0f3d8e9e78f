#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/state.h>

#include <array>
#include <cstdint>
#include <iostream>
#include <ostream>

#include "models/oracles/buffers/model.hpp"

namespace fencepost::testing::buffers {
namespace {

std::size_t operations_run = 0;

struct Step : rc::state::Command<Model, System> {
  // At a fixed size, so that even the first, short sequences draw on every operation and argument.
  Operation op = Operation::from(*rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::array<std::uint8_t, 4>>()));

  void apply(Model& model) const override { model.apply(op); }

  void run(const Model& before, System& system) const override {
    Model model = before;
    system.run(op, model);
    ++operations_run;
  }

  void show(std::ostream& out) const override {
    out << kKindNames.at(static_cast<std::size_t>(op.kind)) << "(who " << +op.who << ", what " << +op.what
        << ", memory " << +op.memory << ')';
  }
};

TEST(BufferProperties, TheListsBehaveAsThePlainModel) {
  std::size_t sequences = 0;
  std::size_t refusals = 0;
  EXPECT_TRUE(rc::check([&] {
    System system;
    const auto steps = rc::state::gen::commands(Model(), rc::state::gen::execOneOfWithArgs<Step>());
    rc::state::runAll(*rc::gen::scale(6.0, steps), Model(), system);
    ++sequences;
    refusals += system.refusals();
  }));
  EXPECT_GT(refusals, 0U);
  std::cout << "covered: " << sequences << " sequences, " << operations_run << " operations, " << refusals
            << " failed allocations, against a plain model\n";
}

}  // namespace
}  // namespace fencepost::testing::buffers
