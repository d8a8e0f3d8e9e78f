# Shows that the checker's own tests can fail: see plant_faults.py.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

set(run /usr/bin/python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/plant_faults.py")
fencepost_test(checker tool faults_apply COMMAND ${run} --dry-run)
fencepost_test(checker tool faults_are_caught DEEP COMMAND ${run})
