fencepost_gtest(method_ids unit SOURCES operations_test.cpp)
