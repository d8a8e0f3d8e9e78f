# The plugin with which Clang instruments checked code. It fits only the Clang of the LLVM that it is built against.
find_program(FENCEPOST_LLVM_CONFIG NAMES llvm-config-19 llvm-config-20 llvm-config-21 llvm-config-22 llvm-config REQUIRED
             DOC "Describes the LLVM, of version 19 or later, whose Clang compiles checked code")
execute_process(COMMAND "${FENCEPOST_LLVM_CONFIG}" --version --includedir --libdir --bindir OUTPUT_VARIABLE answers
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" answers "${answers}")
list(POP_FRONT answers LLVM_VERSION LLVM_INCLUDE_DIRS LLVM_LIBRARY_DIR LLVM_TOOLS_BINARY_DIR)
string(REGEX MATCH "^[0-9]+" LLVM_VERSION_MAJOR "${LLVM_VERSION}")
set(FENCEPOST_CLANG "${LLVM_TOOLS_BINARY_DIR}/clang" CACHE INTERNAL "")
set(FENCEPOST_CLANG_VERSION "${LLVM_VERSION_MAJOR}" CACHE INTERNAL "")
if(LLVM_VERSION_MAJOR LESS 19 OR NOT EXISTS "${FENCEPOST_CLANG}" OR NOT EXISTS "${LLVM_INCLUDE_DIRS}/llvm/Pass.h"
   OR NOT EXISTS "${LLVM_INCLUDE_DIRS}/clang/AST/Decl.h" OR NOT EXISTS "${LLVM_INCLUDE_DIRS}/c++/v1/thread")
  message(FATAL_ERROR "The checker needs Clang 19 or later with the headers of LLVM, Clang and libc++, and "
                      "${FENCEPOST_LLVM_CONFIG} "
                      "does not lead to those. On Debian, install clang-19, llvm-19-dev, libclang-19-dev and libc++-19-dev.")
endif()

file(GLOB pass_sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/*.cpp")
set(FENCEPOST_PLUGIN "${PROJECT_BINARY_DIR}/${support}/libfencepost_instrument.so")
set(pass_options -O1 -fno-rtti -fno-exceptions -fvisibility=hidden -DNDEBUG)
if(CMAKE_CROSSCOMPILING)
  # The compiler runs on the build machine, and so must its plugin.
  file(GLOB pass_headers CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/*.hpp" "${CMAKE_CURRENT_LIST_DIR}/../abi/*.hpp")
  list(TRANSFORM pass_sources PREPEND "-include" OUTPUT_VARIABLE as_one_unit)
  add_custom_command(OUTPUT "${FENCEPOST_PLUGIN}" DEPENDS ${pass_sources} ${pass_headers} VERBATIM
                     COMMAND "${FENCEPOST_CLANG}++" -std=c++20 ${pass_options} -O0 -shared -fPIC "-I${PROJECT_SOURCE_DIR}"
                             -isystem "${LLVM_INCLUDE_DIRS}" ${as_one_unit} -x c++ /dev/null -o "${FENCEPOST_PLUGIN}")
  add_custom_target(fencepost_instrument DEPENDS "${FENCEPOST_PLUGIN}")
else()
  add_library(fencepost_instrument MODULE ${pass_sources})
  target_include_directories(fencepost_instrument PRIVATE "${PROJECT_SOURCE_DIR}")
  target_include_directories(fencepost_instrument SYSTEM PRIVATE "${LLVM_INCLUDE_DIRS}")
  target_compile_options(fencepost_instrument PRIVATE ${pass_options})
  # Clang's headers and LLVM's take long to compile, so each set is read once.
  set_source_files_properties(${pass_sources} PROPERTIES UNITY_GROUP pass)
  set_source_files_properties("${CMAKE_CURRENT_LIST_DIR}/frontend.cpp" "${CMAKE_CURRENT_LIST_DIR}/bit_field_runs.cpp"
                              PROPERTIES UNITY_GROUP frontend)
  set_target_properties(fencepost_instrument PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${support}")
endif()
install(FILES "${FENCEPOST_PLUGIN}" DESTINATION "${support}")
