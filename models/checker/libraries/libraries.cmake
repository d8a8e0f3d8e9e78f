# Exported functions of the standard libraries that work on shared data, written again and compiled by the pass. A checked
# program is linked to this archive first, so it takes those that it needs from here.
file(GLOB library_sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/*.cpp")
# Only libc++ 19 is modelled, and a later LLVM comes with its own.
if(NOT FENCEPOST_CLANG_VERSION EQUAL 19)
  list(FILTER library_sources EXCLUDE REGEX "/libcxx_[a-z_]+\\.cpp$")
endif()
set(library_flags -std=c++20 -O1 -g -fno-omit-frame-pointer -ftrivial-auto-var-init=pattern -Wall -Wextra
                  "--target=${CMAKE_SYSTEM_PROCESSOR}-linux-gnu" "-fpass-plugin=${FENCEPOST_PLUGIN}"
                  "-fplugin=${FENCEPOST_PLUGIN}" "-ffile-prefix-map=${CMAKE_CURRENT_LIST_DIR}=/usr/lib/fencepost/libraries")
foreach(source IN LISTS library_sources)
  cmake_path(GET source STEM name)
  set(headers "")
  if(name MATCHES "^libcxx_")
    set(headers -nostdinc++ -isystem "${LLVM_INCLUDE_DIRS}/c++/v1")
  endif()
  add_custom_command(OUTPUT "${name}.o" DEPENDS "${source}" "${CMAKE_CURRENT_LIST_DIR}/hooks.hpp" "${FENCEPOST_PLUGIN}" fencepost_instrument VERBATIM
                     COMMAND "${FENCEPOST_CLANG}++" ${library_flags} ${headers} -c "${source}" -o "${name}.o")
  list(APPEND library_objects "${CMAKE_CURRENT_BINARY_DIR}/${name}.o")
endforeach()
add_library(fencepost_libraries STATIC ${library_objects})
set_target_properties(fencepost_libraries PROPERTIES LINKER_LANGUAGE CXX
                      ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${support}")
install(TARGETS fencepost_libraries ARCHIVE DESTINATION "${support}")
