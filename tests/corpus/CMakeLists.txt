# The fuzzers' committed corpus, which spans every component.
find_package(Python3 REQUIRED)
fencepost_test(corpus coverage core COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/measure_coverage.py" DEEP)
