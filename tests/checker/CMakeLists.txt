if(NOT TARGET fencepost)
  fencepost_test(checker tool litmus DEPENDS fencepost)
  add_subdirectory(runtime)  # It needs no command, so the sanitizers can run it.
  return()
endif()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
