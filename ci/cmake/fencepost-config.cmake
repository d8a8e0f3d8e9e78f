# What find_package(fencepost) loads: the target fencepost::core and, if the checker was built, its targets and modules.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/fencepost-targets.cmake")

file(GLOB fencepost_modules "${CMAKE_CURRENT_LIST_DIR}/Fencepost*.cmake")
foreach(fencepost_module IN LISTS fencepost_modules)
  include("${fencepost_module}")
endforeach()
unset(fencepost_modules)
