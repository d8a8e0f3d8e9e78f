if("bench" IN_LIST FENCEPOST_INSTRUMENTS)
  find_package(fmt CONFIG REQUIRED)
  set(driver "${PROJECT_SOURCE_DIR}/models/checker/driver")
  fencepost_benchmark(checker SOURCES checker_bench.cpp "${driver}/process.cpp" "${driver}/scratch.cpp"
                      "${driver}/interrupt.cpp" LIBRARIES fmt::fmt)
  target_compile_definitions(checker_bench PRIVATE "FENCEPOST_COMMAND=\"$<TARGET_FILE:fencepost>\"")
  add_dependencies(checker_bench fencepost)
endif()
