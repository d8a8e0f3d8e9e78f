set_source_files_properties(steps.cpp PROPERTIES COMPILE_OPTIONS -fsanitize-coverage=trace-pc
                                                 SKIP_UNITY_BUILD_INCLUSION ON)
fencepost_gtest(method_ids unit SOURCES operations_test.cpp memory_test.cpp signal_test.cpp steps_test.cpp steps.cpp
                LIBRARIES fencepost::allocations)
fencepost_gtest(method_ids property SOURCES "${PROJECT_SOURCE_DIR}/properties/method_ids.cpp")
fencepost_gtest(method_ids stress SOURCES stress_test.cpp signal_test.cpp)
fencepost_fuzz_target(method_ids method_ids)
fencepost_schedule_target(method_ids 3000)
fencepost_scenarios(method_ids ORDERS method_ids)

if("bench" IN_LIST FENCEPOST_INSTRUMENTS)
  find_package(TBB CONFIG REQUIRED)
endif()
fencepost_benchmark(method_ids SOURCES bench/method_ids_bench.cpp LIBRARIES TBB::tbb)
