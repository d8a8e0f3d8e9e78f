fencepost_gtest(collector unit SOURCES sync_test.cpp)
fencepost_gtest(collector property SOURCES "${PROJECT_SOURCE_DIR}/properties/collector_events.cpp")
