# One function an instrument. Each test is labelled "component:<name>" and "instrument:<name>", which is all that
# ci/audit knows of it. A test says what it covered by printing lines that start with "covered: ".
set(FENCEPOST_INSTRUMENTS "unit;property;checker;orders;schedules;planted;spin;tool" CACHE STRING
    "Instruments to build, of: unit property stress fuzz checker orders schedules planted spin tool coverage bench")
set(FENCEPOST_TEST_PREFIX "" CACHE STRING "Starts each test's name, so that one CTest run can span several builds")

find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)

add_custom_target(benchmarks)
add_custom_target(fuzz_objects)

# Tests are seeded. Emulation is some 18 times slower, so it tries fewer of RapidCheck's cases.
set(FENCEPOST_TEST_ENVIRONMENT TSAN_OPTIONS=halt_on_error=1 UBSAN_OPTIONS=print_stacktrace=1)
if(CMAKE_CROSSCOMPILING)
  list(APPEND FENCEPOST_TEST_ENVIRONMENT "RC_PARAMS=seed=20270102 max_success=20")
else()
  list(APPEND FENCEPOST_TEST_ENVIRONMENT "RC_PARAMS=seed=20270102")
endif()

# Ends the command of a test in which the checker compiles the core. ci/audit finds the test's headers with these flags.
set(FENCEPOST_CHECKED_FLAGS -- "-I${PROJECT_SOURCE_DIR}/core" "-I${PROJECT_SOURCE_DIR}" -Wall -Wextra -Wconversion -Werror)

# Registers a command as a test. Building the target <component> builds all that the component's tests need.
#   fencepost_test(<component> <instrument> <name> COMMAND <word>... [DEPENDS <target>...] [LABELS <label>...]
#                  [ENVIRONMENT <name>=<value>...] [DEEP])
function(fencepost_test component instrument name)
  cmake_parse_arguments(PARSE_ARGV 3 arg "DEEP" "" "COMMAND;DEPENDS;LABELS;ENVIRONMENT")
  if(NOT instrument IN_LIST FENCEPOST_INSTRUMENTS)
    return()
  endif()
  if(NOT EXISTS "${PROJECT_SOURCE_DIR}/tests/${component}/CMakeLists.txt")
    message(FATAL_ERROR "ci/audit would pass over the test ${name}: there is no tests/${component}/CMakeLists.txt")
  endif()
  set(labels "component:${component}" "instrument:${instrument}" ${arg_LABELS})
  set(timeout 600)
  if(arg_DEEP)
    list(APPEND labels deep)
    set(timeout 7200)
  endif()
  set(processors 1)
  if(instrument STREQUAL "stress" AND NOT CMAKE_CROSSCOMPILING)
    set(processors 2)  # Its threads must really run side by side.
  endif()
  if(instrument MATCHES "^(checker|orders|schedules)$")
    list(APPEND arg_ENVIRONMENT "CXX=${FENCEPOST_CLANG}++")  # For any other compiler, warnings are switched off.
  endif()
  set(test "${FENCEPOST_TEST_PREFIX}${component}.${instrument}.${name}")
  set(disabled FALSE)
  if("fencepost" IN_LIST arg_DEPENDS AND NOT TARGET fencepost)
    set(disabled TRUE)  # Listed all the same, so that it is reported as not run.
    set(arg_COMMAND false)
    unset(arg_DEPENDS)
  endif()
  add_test(NAME "${test}" COMMAND ${arg_COMMAND})
  set_tests_properties("${test}" PROPERTIES LABELS "${labels}" TIMEOUT ${timeout} PROCESSORS ${processors}
                       DISABLED ${disabled}
                       ENVIRONMENT "${FENCEPOST_TEST_ENVIRONMENT};${arg_ENVIRONMENT}"
                       FAIL_REGULAR_EXPRESSION "Running 0 tests from")
  if(NOT TARGET ${component})
    add_custom_target(${component})
  endif()
  if(arg_DEPENDS)
    add_dependencies(${component} ${arg_DEPENDS})
  endif()
endfunction()

# Gives a target the core, the headers of models/oracles and tests/support, and the libraries named.
function(fencepost_use_test_settings target)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_definitions(${target} PRIVATE "FENCEPOST_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
  target_link_libraries(${target} PRIVATE fencepost::core ${ARGN})
endfunction()

# A program of the test suite. Its sources are compiled, and linted, as one unit.
function(fencepost_test_program target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${target} ${arg_SOURCES})
  fencepost_use_test_settings(${target} ${arg_LIBRARIES})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# The GoogleTest program <component>_<instrument>, for the instruments unit, property and stress.
#   fencepost_gtest(<component> <instrument> SOURCES <file>... [LIBRARIES <target>...])
function(fencepost_gtest component instrument)
  if(NOT instrument IN_LIST FENCEPOST_INSTRUMENTS)
    return()
  endif()
  set(target ${component}_${instrument})
  fencepost_test_program(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE GTest::gtest_main $<$<STREQUAL:${instrument},property>:rapidcheck_gtest>)
  fencepost_test(${component} ${instrument} all COMMAND ${target} DEPENDS ${target})
endfunction()

# The libFuzzer program fuzz_<name>, from fuzz/<name>.cpp. Its tests replay fuzz/corpus/<name> and fuzz on from there,
# keeping what they find in the build folder. Other builds can compile it, without libFuzzer, as part of fuzz_objects.
# A cross build has no libFuzzer, and only replays the corpus.
#   fencepost_fuzz_target(<component> <name> [<library>...])
function(fencepost_fuzz_target component name)
  set(source "${PROJECT_SOURCE_DIR}/fuzz/${name}.cpp")
  if(NOT "fuzz" IN_LIST FENCEPOST_INSTRUMENTS)
    add_library(fuzz_${name}_object OBJECT EXCLUDE_FROM_ALL "${source}")
    fencepost_use_test_settings(fuzz_${name}_object ${ARGN})
    target_compile_options(fuzz_${name}_object PRIVATE -O0)
    add_dependencies(fuzz_objects fuzz_${name}_object)
    return()
  endif()
  fencepost_test_program(fuzz_${name} SOURCES "${source}" LIBRARIES ${ARGN})
  set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/fuzzers")
  set(corpus "${PROJECT_SOURCE_DIR}/fuzz/corpus/${name}")
  if(CMAKE_CROSSCOMPILING)
    target_sources(fuzz_${name} PRIVATE "${PROJECT_SOURCE_DIR}/fuzz/replay/main.cpp")
    fencepost_test(${component} fuzz ${name} COMMAND fuzz_${name} "${corpus}" DEPENDS fuzz_${name})
    return()
  endif()
  target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  set(found "${PROJECT_BINARY_DIR}/corpus/${name}")
  file(MAKE_DIRECTORY "${found}")
  set(command fuzz_${name} -seed=1 -timeout=60 "-artifact_prefix=${found}-")
  fencepost_test(${component} fuzz ${name} COMMAND ${command} -max_total_time=3 "${found}" "${corpus}"
                 DEPENDS fuzz_${name})
  fencepost_test(${component} fuzz ${name}_long COMMAND ${command} -max_total_time=120 "${found}" "${corpus}" DEEP)
endfunction()

# `fencepost fuzz` on fuzz/schedules/<component>.cpp: fuzz/corpus/<component>_schedules, and so many executions more.
# The deep test runs a hundred times as many.
#   fencepost_schedule_target(<component> <executions>)
function(fencepost_schedule_target component executions)
  set(command /usr/bin/python3 "${PROJECT_SOURCE_DIR}/fuzz/schedules/run.py" $<TARGET_FILE:fencepost> ${component})
  fencepost_test(${component} schedules corpus COMMAND ${command} ${executions} ${FENCEPOST_CHECKED_FLAGS}
                 DEPENDS fencepost)
  fencepost_test(${component} schedules long COMMAND ${command} ${executions}00 ${FENCEPOST_CHECKED_FLAGS}
                 DEPENDS fencepost DEEP)
endfunction()

# Every models/scenarios/<component>/*.cpp must be verified. With ORDERS, they must between them reach every atomic
# operation in those folders of core/fencepost, and need each order that is above relaxed. That test also verifies
# each scenario, so ci/audit and ci/test do not repeat the checks labelled "surveyed". A scenario whose first
# comment states "Deep bounds:" is also the deep test <name>_deep, compiled with -DDEEP.
#   fencepost_scenarios(<component> [ORDERS <folder>...])
function(fencepost_scenarios component)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "ORDERS")
  file(GLOB scenarios CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/models/scenarios/${component}/*.cpp")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scenarios})
  set(flags ${FENCEPOST_CHECKED_FLAGS})
  set(labels "")
  if(arg_ORDERS AND "orders" IN_LIST FENCEPOST_INSTRUMENTS)
    set(labels surveyed)
  endif()
  foreach(scenario IN LISTS scenarios)
    cmake_path(GET scenario STEM name)
    fencepost_test(${component} checker ${name} DEPENDS fencepost LABELS ${labels}
                   COMMAND fencepost check "${scenario}" ${flags})
    file(READ "${scenario}" text)
    if(text MATCHES "^(//[^\n]*\n)*//[^\n]*Deep(\n//)? bounds:")  # The comment may wrap between the words.
      fencepost_test(${component} checker ${name}_deep DEPENDS fencepost DEEP
                     COMMAND fencepost check "${scenario}" ${flags} -DDEEP)
    endif()
  endforeach()
  if(arg_ORDERS)
    list(TRANSFORM arg_ORDERS PREPEND "--only=${PROJECT_SOURCE_DIR}/core/fencepost/")
    fencepost_test(${component} orders all DEPENDS fencepost
                   COMMAND "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run_orders.py"
                           "--save=${CMAKE_CURRENT_BINARY_DIR}/${component}_orders.json"
                           $<TARGET_FILE:fencepost> orders --json --strict ${arg_ORDERS} ${scenarios} ${flags})
  endif()
endfunction()

# The program <component>_bench, which ci/bench runs.
#   fencepost_benchmark(<component> SOURCES <file>... [LIBRARIES <target>...])
function(fencepost_benchmark component)
  if(NOT "bench" IN_LIST FENCEPOST_INSTRUMENTS)
    return()
  endif()
  find_package(benchmark CONFIG REQUIRED)
  find_package(nlohmann_json CONFIG REQUIRED)
  fencepost_test_program(${component}_bench ${ARGN})
  target_link_libraries(${component}_bench PRIVATE benchmark::benchmark nlohmann_json::nlohmann_json)
  set_target_properties(${component}_bench PROPERTIES EXCLUDE_FROM_ALL ON
                                                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/benchmarks")
  add_dependencies(benchmarks ${component}_bench)
endfunction()
