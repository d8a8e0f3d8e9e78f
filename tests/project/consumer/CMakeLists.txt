cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(FENCEPOST_SOURCE)
  add_subdirectory("${FENCEPOST_SOURCE}" fencepost)
else()
  find_package(fencepost 0.1 CONFIG REQUIRED)
endif()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE fencepost::core)
