# One function an instrument. Each test is labelled "component:<name>" and "instrument:<name>", which is all that
# ci/audit knows of it. A test says what it covered by printing lines that start with "covered: ".
set(FENCEPOST_INSTRUMENTS "unit;property;checker;spin;tool" CACHE STRING
    "Instruments to build, of: unit property stress fuzz checker spin tool bench")

find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)

# Registers a command as a test. Building the target <component> builds all that the component's tests need.
#   fencepost_test(<component> <instrument> <name> COMMAND <word>... [DEPENDS <target>...] [DEEP])
function(fencepost_test component instrument name)
  cmake_parse_arguments(PARSE_ARGV 3 arg "DEEP" "" "COMMAND;DEPENDS")
  if(NOT instrument IN_LIST FENCEPOST_INSTRUMENTS)
    return()
  endif()
  set(labels "component:${component}" "instrument:${instrument}")
  set(timeout 600)
  if(arg_DEEP)
    list(APPEND labels deep)
    set(timeout 7200)
  endif()
  add_test(NAME "${component}.${instrument}.${name}" COMMAND ${arg_COMMAND})
  set_tests_properties("${component}.${instrument}.${name}" PROPERTIES LABELS "${labels}" TIMEOUT ${timeout}
                       ENVIRONMENT "RC_PARAMS=seed=20270102;TSAN_OPTIONS=halt_on_error=1")
  if(NOT TARGET ${component})
    add_custom_target(${component})
  endif()
  if(arg_DEPENDS)
    add_dependencies(${component} ${arg_DEPENDS})
  endif()
endfunction()

# A program of the test suite. Its sources are compiled, and linted, as one unit.
function(fencepost_test_program target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${target} ${arg_SOURCES})
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_definitions(${target} PRIVATE "FENCEPOST_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
  target_link_libraries(${target} PRIVATE fencepost::core ${arg_LIBRARIES})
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

# The libFuzzer program fuzz_<name>, from fuzz/<name>.cpp. Its test replays fuzz/corpus/<name>.
#   fencepost_fuzz_target(<component> <name>)
function(fencepost_fuzz_target component name)
  if(NOT "fuzz" IN_LIST FENCEPOST_INSTRUMENTS)
    return()
  endif()
  fencepost_test_program(fuzz_${name} SOURCES "${PROJECT_SOURCE_DIR}/fuzz/${name}.cpp")
  target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  fencepost_test(${component} fuzz ${name} COMMAND fuzz_${name} -runs=0 "${PROJECT_SOURCE_DIR}/fuzz/corpus/${name}"
                 DEPENDS fuzz_${name})
endfunction()

# Every models/scenarios/<component>/*.cpp must be verified.
#   fencepost_scenarios(<component>)
function(fencepost_scenarios component)
  if(NOT TARGET fencepost)
    return()
  endif()
  file(GLOB scenarios CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/models/scenarios/${component}/*.cpp")
  foreach(scenario IN LISTS scenarios)
    cmake_path(GET scenario STEM name)
    fencepost_test(${component} checker ${name} DEPENDS fencepost
                   COMMAND fencepost check "${scenario}" -- "-I${PROJECT_SOURCE_DIR}/core" "-I${PROJECT_SOURCE_DIR}")
  endforeach()
endfunction()

# The program <component>_bench, which ci/bench runs.
#   fencepost_benchmark(<component> SOURCES <file>... [LIBRARIES <target>...])
function(fencepost_benchmark component)
  if(NOT "bench" IN_LIST FENCEPOST_INSTRUMENTS)
    return()
  endif()
  find_package(benchmark CONFIG REQUIRED)
  fencepost_test_program(${component}_bench ${ARGN})
  target_link_libraries(${component}_bench PRIVATE benchmark::benchmark)
endfunction()
