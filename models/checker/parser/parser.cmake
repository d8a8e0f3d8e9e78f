# fencepost-parser, which reads source with libclang. It is a program of its own so that only `orders` and `hotspot`
# pay for loading libclang.
if(CMAKE_CROSSCOMPILING)
  message(STATUS "A cross build has no libclang, so `fencepost orders` and `fencepost hotspot --base` will not work")
  return()
endif()
find_library(FENCEPOST_LIBCLANG clang PATHS "${LLVM_LIBRARY_DIR}" NO_DEFAULT_PATH REQUIRED DOC "libclang")

file(GLOB parser_sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/*.cpp")
add_executable(fencepost_parser ${parser_sources})
target_compile_options(fencepost_parser PRIVATE -O1)
target_include_directories(fencepost_parser PRIVATE "${PROJECT_SOURCE_DIR}")
target_include_directories(fencepost_parser SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(fencepost_parser PRIVATE "${FENCEPOST_LIBCLANG}")
set_target_properties(fencepost_parser PROPERTIES OUTPUT_NAME fencepost-parser UNITY_BUILD ON
                      INSTALL_RPATH_USE_LINK_PATH ON RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${support}")
add_dependencies(fencepost fencepost_parser)
install(TARGETS fencepost_parser RUNTIME DESTINATION "${support}")
