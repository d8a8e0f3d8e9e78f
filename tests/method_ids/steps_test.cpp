#include "tests/method_ids/steps.hpp"

#include <gtest/gtest.h>

#include <iostream>

namespace fencepost::method_ids_test {

thread_local volatile std::size_t steps_taken = 0;
extern "C" void __sanitizer_cov_trace_pc() { steps_taken = steps_taken + 1; }

TEST(MethodIdSteps, AddAndContainsCostTheSameAtAnySize) {
  const Steps few = count_steps(1000);
  const Steps many = count_steps(100'000);
  ASSERT_GE(few.mean_add, 1) << "steps.cpp is not being counted";
  EXPECT_LT(many.mean_add, few.mean_add * 1.1);
  EXPECT_EQ(many.longest_query, few.longest_query);
  std::cout << "covered: " << few.mean_add << " basic blocks an add at 1e3 ids, " << many.mean_add << " at 1e5\n";
}

}  // namespace fencepost::method_ids_test
