fencepost_gtest(heap unit SOURCES timing/timed_phase_test.cpp)
