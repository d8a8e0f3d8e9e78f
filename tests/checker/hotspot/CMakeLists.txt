# Tests of fencepost hotspot and --jdk. Only the deep one uses HotSpot's code, which it takes from Debian's source packages.
if(NOT CMAKE_CROSSCOMPILING)
  set(python "${CMAKE_COMMAND}" -E env "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/../command" /usr/bin/python3 -B)
  foreach(subject IN ITEMS adapter review)
    fencepost_test(checker tool hotspot_${subject} DEPENDS fencepost
                   COMMAND ${python} "${CMAKE_CURRENT_SOURCE_DIR}/${subject}_test.py" $<TARGET_FILE:fencepost>)
  endforeach()
  fencepost_test(checker tool hotspot_releases DEEP DEPENDS fencepost
                 COMMAND ${python} "${CMAKE_CURRENT_SOURCE_DIR}/releases_test.py" $<TARGET_FILE:fencepost>
                         "${PROJECT_BINARY_DIR}/jdk")
endif()
