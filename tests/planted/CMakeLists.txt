# Each *.patch puts one bug into the source. Its header says what must catch it:
#
#   Bug: what goes wrong, in one line
#   Component: buffers
#   Caught-by: checker.<scenario> stress ...
#
# checker.<scenario> must find a violation in models/scenarios/<component>/<scenario>.cpp. Any other word is an
# instrument, one of whose tests must fail. That takes a build of its own, so it is a deep test.
file(GLOB patches CONFIGURE_DEPENDS *.patch)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${patches})
find_package(Python3 REQUIRED)

foreach(patch IN LISTS patches)
  cmake_path(GET patch STEM name)
  file(READ "${patch}" text)
  if(NOT text MATCHES "^Bug: [^\n]+\nComponent: ([a-z_]+)\nCaught-by: ([a-z][^\n]*)\n")
    message(FATAL_ERROR "${patch} must start with the lines Bug:, Component: and Caught-by:")
  endif()
  set(component ${CMAKE_MATCH_1})
  separate_arguments(catchers UNIX_COMMAND "${CMAKE_MATCH_2}")
  set(plant Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/plant.py" "${patch}")

  fencepost_test(${component} planted ${name}.applies COMMAND ${plant})
  foreach(catcher IN LISTS catchers)
    if(catcher MATCHES "^checker\\.(.+)")
      fencepost_test(${component} planted ${name}.${catcher} DEPENDS fencepost
                     COMMAND ${plant} --scenario "$<TARGET_FILE:fencepost>"
                             models/scenarios/${component}/${CMAKE_MATCH_1}.cpp)
    elseif(catcher STREQUAL "schedules")
      fencepost_test(${component} planted ${name}.${catcher} DEPENDS fencepost DEEP
                     COMMAND ${plant} --schedules "$<TARGET_FILE:fencepost>" ${component})
    else()
      fencepost_test(${component} planted ${name}.${catcher} COMMAND ${plant} --instrument ${component} ${catcher} DEEP)
    endif()
  endforeach()
endforeach()

fencepost_test(method_ids planted four_threads DEPENDS fencepost DEEP
               COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/four_threads.py" "$<TARGET_FILE:fencepost>")
