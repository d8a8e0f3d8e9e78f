# Random scripts of calls to the thread library, against two oracles: see scripts_test.py.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

set(run /usr/bin/python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/scripts_test.py" $<TARGET_FILE:fencepost>)
fencepost_test(checker property library_scripts DEPENDS fencepost COMMAND ${run})
fencepost_test(checker property library_scripts_long DEPENDS fencepost DEEP COMMAND ${run} --seed=2 --scripts=3000)
