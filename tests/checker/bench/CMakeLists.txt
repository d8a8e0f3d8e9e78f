if("bench" IN_LIST FENCEPOST_INSTRUMENTS)
  find_package(fmt CONFIG REQUIRED)
  set(support "${PROJECT_SOURCE_DIR}/models/checker/support")
  fencepost_benchmark(checker SOURCES checker_bench.cpp "${support}/process.cpp" "${support}/scratch.cpp"
                      "${support}/interrupt.cpp" LIBRARIES fmt::fmt)
  target_compile_definitions(checker_bench PRIVATE "FENCEPOST_COMMAND=\"$<TARGET_FILE:fencepost>\""
                                                   "FENCEPOST_CLANG=\"${FENCEPOST_CLANG}\"")
  add_dependencies(checker_bench fencepost)
endif()
