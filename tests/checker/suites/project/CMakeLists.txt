# A user's project. The tests and programs whose names start with "faulty" must fail.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 20)
enable_testing()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(-fipa-pta -Wlogical-op -Werror)  # Clang, which compiles the checked targets, knows neither.
endif()

if(FENCEPOST_SOURCE)
  include(FetchContent)
  FetchContent_Declare(fencepost SOURCE_DIR "${FENCEPOST_SOURCE}")
  FetchContent_MakeAvailable(fencepost)
else()
  find_package(fencepost CONFIG REQUIRED)
endif()
find_package(GTest CONFIG REQUIRED)

add_library(mailbox STATIC mailbox.c)
target_include_directories(mailbox PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_definitions(mailbox PRIVATE EMPTY=-1)

add_executable(mailbox_test mailbox_test.cpp)
target_link_libraries(mailbox_test PRIVATE mailbox fencepost::core GTest::gtest_main)
fencepost_build_for_checking(mailbox mailbox_test)
include(GoogleTest)
gtest_discover_tests(mailbox_test)

add_executable(stale_read stale_read.c)
fencepost_add_check(faulty_program stale_read)
fencepost_add_check(program_on_x86 stale_read --model x86-64)

add_library(unchecked STATIC EXCLUDE_FROM_ALL mailbox.c)
target_compile_definitions(unchecked PRIVATE EMPTY=-1)
add_executable(uses_unchecked EXCLUDE_FROM_ALL stale_read.c)
target_link_libraries(uses_unchecked PRIVATE unchecked)
fencepost_build_for_checking(uses_unchecked)
