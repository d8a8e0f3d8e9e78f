cmake_minimum_required(VERSION 3.25)
project(fencepost VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "A checked concurrency core and a weak-memory model checker for unchanged C++")

include(GNUInstallDirs)
set(FENCEPOST_INSTALL_CMAKEDIR "${CMAKE_INSTALL_LIBDIR}/cmake/fencepost")
option(FENCEPOST_CHECKER "Build the fencepost command and the checker's runtime" ON)

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests" ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wconversion)

add_subdirectory(core)
if(FENCEPOST_CHECKER)
  add_subdirectory(models/checker)
endif()
include(ci/cmake/Package.cmake)

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  include(ci/cmake/Instruments.cmake)
  add_subdirectory(models/oracles)
  # Each component lists its own instruments in tests/<component>/CMakeLists.txt.
  file(GLOB suites CONFIGURE_DEPENDS tests/*/CMakeLists.txt)
  foreach(suite IN LISTS suites)
    cmake_path(GET suite PARENT_PATH folder)
    add_subdirectory("${folder}")
  endforeach()
endif()
