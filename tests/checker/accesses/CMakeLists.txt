# Generated programs whose races are known by construction: see generator.py.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

set(run /usr/bin/python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/accesses_test.py" $<TARGET_FILE:fencepost>)
fencepost_test(checker tool generated_accesses DEPENDS fencepost COMMAND ${run})
fencepost_test(checker tool generated_accesses_long DEPENDS fencepost DEEP
               COMMAND ${run} --seed=2 --seeds=25 --levels=0123s)
