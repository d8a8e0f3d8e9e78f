# Tests of the fencepost command, as its users call it.
if(NOT CMAKE_CROSSCOMPILING)
  foreach(subject IN ITEMS usage environment toolchain counterexample orders unreached fuzz manual)
    fencepost_test(checker tool command_${subject} DEPENDS fencepost
                   COMMAND /usr/bin/python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/${subject}_test.py" $<TARGET_FILE:fencepost>)
  endforeach()
endif()
