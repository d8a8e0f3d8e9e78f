# The model checker: its engine, the runtime that a checked program loads, and the fencepost command.
enable_language(ASM)
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost CONFIG REQUIRED COMPONENTS context)

# The build tree has the layout of an installed one, so the command finds its runtime in the same way in both.
set(support "${CMAKE_INSTALL_LIBDIR}/fencepost")
cmake_path(RELATIVE_PATH support BASE_DIRECTORY "${CMAKE_INSTALL_BINDIR}" OUTPUT_VARIABLE support_from_bin)

# The engine needs no fibers, so the tests also build it round an interpreter.
file(GLOB engine_sources CONFIGURE_DEPENDS engine/*.cpp)
add_library(fencepost_engine INTERFACE)
target_sources(fencepost_engine INTERFACE ${engine_sources})
target_include_directories(fencepost_engine INTERFACE "${PROJECT_SOURCE_DIR}")

file(GLOB runtime_sources CONFIGURE_DEPENDS runtime/*/*.cpp runtime/*/*.S)
add_library(fencepost_runtime SHARED ${runtime_sources})
target_link_libraries(fencepost_runtime PRIVATE fencepost_engine Boost::context)
# A project that includes this one may well be a debug build, and still wants a fast search.
target_compile_options(fencepost_runtime PRIVATE -fno-plt -fno-semantic-interposition $<$<NOT:$<CONFIG:Release>>:-O2>)
# Its own copy of libstdc++ keeps the runtime's state apart from the program's, which is reset for each execution.
target_link_options(fencepost_runtime PRIVATE -static-libstdc++ "LINKER:-z,now,--gc-sections,-Bsymbolic"
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/runtime/exports.map")
set_target_properties(fencepost_runtime PROPERTIES CXX_VISIBILITY_PRESET hidden UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${support}")
install(TARGETS fencepost_runtime LIBRARY DESTINATION "${support}")

include(instrument/instrument.cmake)
include(libraries/libraries.cmake)
include(fuzzer/fuzzer.cmake)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/headers" headers/*)
foreach(header IN LISTS headers)
  configure_file("headers/${header}" "${PROJECT_BINARY_DIR}/${support}/headers/${header}" COPYONLY)
endforeach()
install(DIRECTORY headers DESTINATION "${support}")
# A link, so that a scenario that is added, changed or removed takes effect at once.
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/models/hotspot" "${PROJECT_BINARY_DIR}/${support}/hotspot" SYMBOLIC)
install(DIRECTORY ../hotspot DESTINATION "${support}")

include(command.cmake)
include(test_suites.cmake)
add_dependencies(fencepost fencepost_runtime fencepost_instrument fencepost_libraries)
target_compile_definitions(fencepost PRIVATE "FENCEPOST_SUPPORT_FROM_BIN=\"${support_from_bin}\""
                                             "FENCEPOST_CLANG=\"${FENCEPOST_CLANG}\"")
set_target_properties(fencepost PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR}")
