# libFuzzer, for `fencepost fuzz`. Without it the other commands work, and that one says what is missing.
find_library(FENCEPOST_LIBFUZZER "libclang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}.a"
             PATHS /usr/lib/llvm-19/lib/clang/19/lib/linux DOC "libFuzzer without its main")
if(NOT FENCEPOST_LIBFUZZER)
  message(STATUS "No libFuzzer for ${CMAKE_SYSTEM_PROCESSOR}, so `fencepost fuzz` will not work")
  return()
endif()

add_library(fencepost_fuzzer MODULE "${CMAKE_CURRENT_LIST_DIR}/counters.cpp")
target_include_directories(fencepost_fuzzer PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(fencepost_fuzzer PRIVATE "${FENCEPOST_LIBFUZZER}")
# Like the runtime it has a libstdc++ of its own, so it never calls the program's, whose links are rewritten.
target_link_options(fencepost_fuzzer PRIVATE -static-libstdc++ "LINKER:-z,now,-Bsymbolic,-u,LLVMFuzzerRunDriver"
                    "LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map")
set_target_properties(fencepost_fuzzer PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${support}")
add_dependencies(fencepost_runtime fencepost_fuzzer)
install(TARGETS fencepost_fuzzer LIBRARY DESTINATION "${support}")
