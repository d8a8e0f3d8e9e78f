find_package(fmt CONFIG REQUIRED)
set(support "${PROJECT_SOURCE_DIR}/models/checker/support")

fencepost_gtest(checker unit SOURCES engine_test.cpp LIBRARIES fencepost_engine fmt::fmt)
fencepost_gtest(checker property SOURCES "${PROJECT_SOURCE_DIR}/properties/checker.cpp"
                LIBRARIES fencepost_engine fmt::fmt)
if(CMAKE_CROSSCOMPILING OR NOT "property" IN_LIST FENCEPOST_INSTRUMENTS)
  return()
endif()
fencepost_test(checker property long COMMAND env "RC_PARAMS=max_success=5000" $<TARGET_FILE:checker_property> DEEP)

find_package(nlohmann_json CONFIG REQUIRED)
fencepost_test_program(checker_native_scripts LIBRARIES fmt::fmt nlohmann_json::nlohmann_json
                       SOURCES native_scripts.cpp "${support}/process.cpp" "${support}/scratch.cpp" "${support}/interrupt.cpp")
set(scripts $<TARGET_FILE:checker_native_scripts> $<TARGET_FILE:fencepost>)
fencepost_test(checker property compiled COMMAND ${scripts} 1 300 DEPENDS checker_native_scripts fencepost)
fencepost_test(checker property compiled_long COMMAND ${scripts} 10 10000 DEEP)
