# Generated programs whose values depend on the time or are uninitialised: see marks_test.py.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

set(run /usr/bin/python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/marks_test.py" $<TARGET_FILE:fencepost>)
fencepost_test(checker property marks DEPENDS fencepost COMMAND ${run})
fencepost_test(checker property marks_long DEPENDS fencepost DEEP COMMAND ${run} --seed=2 --batches=30)
