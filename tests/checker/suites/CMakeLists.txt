if(CMAKE_CROSSCOMPILING)
  return()
endif()
set(test "${CMAKE_CURRENT_SOURCE_DIR}/suites_test")
fencepost_test(checker tool suites COMMAND "${test}" installed "${PROJECT_BINARY_DIR}" DEPENDS fencepost)
fencepost_test(checker tool suites_clang DEEP
               COMMAND env CC=clang-19 CXX=clang++-19 "${test}" installed "${PROJECT_BINARY_DIR}")
fencepost_test(checker tool suites_fetched COMMAND "${test}" fetched "${PROJECT_SOURCE_DIR}" DEEP)
