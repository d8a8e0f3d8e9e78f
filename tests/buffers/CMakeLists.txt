fencepost_gtest(buffers unit SOURCES lists_test.cpp on_stack_marking_test.cpp LIBRARIES fencepost::allocations)
fencepost_gtest(buffers property SOURCES "${PROJECT_SOURCE_DIR}/properties/buffers.cpp" LIBRARIES fencepost::allocations)
fencepost_gtest(buffers stress SOURCES stress_test.cpp)
# Longer, and not repeated: qemu crashes in a death test that follows a test with threads.
fencepost_test(buffers stress long COMMAND buffers_stress ENVIRONMENT FENCEPOST_STRESS_MILLISECONDS=15000 DEEP)
fencepost_fuzz_target(buffers buffers fencepost::allocations)
fencepost_schedule_target(buffers 3000)
fencepost_scenarios(buffers ORDERS buffers)

fencepost_benchmark(buffers SOURCES bench/buffers_bench.cpp bench/c_stacks.c)
if(TARGET buffers_bench)
  set_target_properties(buffers_bench PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
endif()
