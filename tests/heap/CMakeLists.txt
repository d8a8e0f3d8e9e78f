fencepost_gtest(heap unit SOURCES timing/timed_phase_test.cpp timing/reference_times_test.cpp timing/sinks_test.cpp)
