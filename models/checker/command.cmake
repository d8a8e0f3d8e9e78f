# The fencepost command.
find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw libelf)

add_executable(fencepost)
# Each folder is compiled as one unit, so its file-local names must differ.
foreach(folder IN ITEMS support toolchain client report orders hotspot command)
  file(GLOB sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/${folder}/*.cpp")
  target_sources(fencepost PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
endforeach()
# CLI11 and nlohmann-json take several times as long to compile with optimization, and little time to run without.
set_source_files_properties("${CMAKE_CURRENT_LIST_DIR}/command/main.cpp" "${CMAKE_CURRENT_LIST_DIR}/command/json.cpp"
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
set_target_properties(fencepost PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_compile_options(fencepost PRIVATE -O1)
target_include_directories(fencepost PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_definitions(fencepost PRIVATE "FENCEPOST_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(fencepost PRIVATE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json PkgConfig::libdw
                                        Threads::Threads ZLIB::ZLIB)
install(TARGETS fencepost)

include("${CMAKE_CURRENT_LIST_DIR}/parser/parser.cmake")
