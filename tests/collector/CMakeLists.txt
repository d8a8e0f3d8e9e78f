fencepost_gtest(collector unit SOURCES sync_test.cpp)
