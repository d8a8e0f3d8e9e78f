# The runtime's data structures, and the part of the pass that needs no LLVM. No fiber runs, so the sanitizers work.
if(NOT "unit" IN_LIST FENCEPOST_INSTRUMENTS AND NOT "property" IN_LIST FENCEPOST_INSTRUMENTS)
  return()
endif()
# The sanitized presets are Clang's. Elsewhere these would take long to compile and show nothing more.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  return()
endif()

set(product engine/graph.cpp instrument/assembly.cpp runtime/execution/globals_backup.cpp
            runtime/execution/locations.cpp runtime/execution/shadow.cpp runtime/loops/assumptions.cpp
            runtime/loops/frame_state.cpp runtime/search/schedule.cpp)
list(TRANSFORM product PREPEND "${PROJECT_SOURCE_DIR}/models/checker/")
file(GLOB tests CONFIGURE_DEPENDS *.cpp ../instrument/*_test.cpp)
fencepost_test_program(checker_parts SOURCES ${product} ${tests} LIBRARIES GTest::gtest_main rapidcheck_gtest)
# An index beyond a container's size but within its capacity is invisible to ASan.
target_compile_definitions(checker_parts PRIVATE _GLIBCXX_ASSERTIONS)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_compile_options(checker_parts PRIVATE -O0)  # Optimising takes far longer than the run.
endif()

fencepost_test(checker unit parts COMMAND checker_parts "--gtest_filter=-*Property.*" DEPENDS checker_parts)
fencepost_test(checker property parts COMMAND checker_parts "--gtest_filter=*Property.*" DEPENDS checker_parts)
fencepost_test(checker property parts_long COMMAND checker_parts "--gtest_filter=*Property.*" DEPENDS checker_parts
               ENVIRONMENT "RC_PARAMS=max_success=5000" DEEP)
