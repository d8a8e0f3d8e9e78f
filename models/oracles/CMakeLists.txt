# What the tests, properties, fuzzers and scenarios share. All but this one are headers.
add_library(fencepost_allocations OBJECT EXCLUDE_FROM_ALL support/allocations.cpp)
add_library(fencepost::allocations ALIAS fencepost_allocations)
target_include_directories(fencepost_allocations PRIVATE "${PROJECT_SOURCE_DIR}")
