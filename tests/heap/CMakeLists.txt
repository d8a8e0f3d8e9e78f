fencepost_gtest(heap unit
                SOURCES heap_test.cpp ../timing/output_test.cpp ../timing/reference_times_test.cpp
                        ../timing/scope_cost_test.cpp ../timing/sinks_test.cpp ../timing/timed_phase_test.cpp
                LIBRARIES fencepost::allocations -Wl,--wrap=_ZNSt6chrono3_V212steady_clock3nowEv)
fencepost_gtest(heap property SOURCES "${PROJECT_SOURCE_DIR}/properties/heap.cpp")
fencepost_gtest(heap stress SOURCES stress_test.cpp ../timing/stress_test.cpp)
fencepost_test(heap stress soak COMMAND heap_stress --gtest_also_run_disabled_tests --gtest_filter=*Flat DEEP)
fencepost_fuzz_target(heap heap)
fencepost_fuzz_target(heap sinks)
if(NOT CMAKE_CROSSCOMPILING)  # qemu cannot start a thread in the child of a process that had several.
  fencepost_fuzz_target(heap process)
endif()
fencepost_schedule_target(heap 300)
fencepost_scenarios(heap ORDERS timing)
fencepost_benchmark(heap SOURCES bench/heap_bench.cpp)

if("tool" IN_LIST FENCEPOST_INSTRUMENTS)
  fencepost_test_program(heap_example SOURCES example.cpp)
  fencepost_test(heap tool jfr DEPENDS heap_example
                 COMMAND /usr/bin/python3 "${CMAKE_CURRENT_SOURCE_DIR}/jfr_test.py" $<TARGET_FILE:heap_example>)
  set(jdk "${PROJECT_BINARY_DIR}/openjdk25")
  fencepost_test(heap tool jfr_25 DEPENDS heap_example DEEP ENVIRONMENT "JFR=${jdk}/bin/jfr"
                 COMMAND "${PROJECT_SOURCE_DIR}/tests/support/with_conda" "${jdk}" openjdk=25 --
                         /usr/bin/python3 "${CMAKE_CURRENT_SOURCE_DIR}/jfr_test.py" $<TARGET_FILE:heap_example>)
endif()
