fencepost_gtest(buffers unit SOURCES lists_test.cpp on_stack_marking_test.cpp LIBRARIES fencepost::allocations)
fencepost_scenarios(buffers)
