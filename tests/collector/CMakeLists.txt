fencepost_gtest(collector unit SOURCES sync_test.cpp policy_test.cpp collector_test.cpp fidelity_test.cpp)
fencepost_gtest(collector property SOURCES "${PROJECT_SOURCE_DIR}/properties/collector_events.cpp")
fencepost_gtest(collector stress SOURCES stress_test.cpp)
fencepost_fuzz_target(collector collector_events)
fencepost_scenarios(collector ORDERS sync collector)
fencepost_benchmark(collector SOURCES bench/collector_bench.cpp)

if("spin" IN_LIST FENCEPOST_INSTRUMENTS)
  set(protocol "${PROJECT_SOURCE_DIR}/models/protocol")
  fencepost_test_program(collector_table SOURCES "${protocol}/print_table.cpp")
  fencepost_test(collector spin protocol COMMAND "${protocol}/check.py" $<TARGET_FILE:collector_table>
                 DEPENDS collector_table)
endif()
