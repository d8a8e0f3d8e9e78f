if(CMAKE_CROSSCOMPILING)
  return()
endif()

set(python /usr/bin/python3 -B)
set(run ${python} "${CMAKE_CURRENT_SOURCE_DIR}/run_programs.py" $<TARGET_FILE:fencepost>)
file(GLOB pairs CONFIGURE_DEPENDS pairs/*)
file(GLOB cases CONFIGURE_DEPENDS cases/*.cpp)
file(GLOB timed CONFIGURE_DEPENDS timed/*.c structures/*.c)
fencepost_test(checker tool pairs DEPENDS fencepost COMMAND ${run} g++ ${pairs})
fencepost_test(checker tool cases DEPENDS fencepost COMMAND ${run} g++ ${cases} ${timed})
fencepost_test(checker tool released_tokens DEPENDS fencepost
               COMMAND ${python} "${CMAKE_CURRENT_SOURCE_DIR}/released_tokens_test.py" $<TARGET_FILE:fencepost>)

# libc++ 19 has std::jthread only as an experiment. Its shared_mutex counts readers in plain memory, which each round of
# a loop that takes it changes, so that one case is inconclusive there. Its to_string is not compiled with the program.
set(libcxx clang++-19 --flag=-stdlib=libc++ --flag=-fexperimental-library)
set(instead "--instead=any_lock_with_a_condition=inconclusive: a loop was cut at a bound"
            "--instead=time_becomes_a_string=inconclusive: depends on the time is passed to"
            --instead=semaphore_as_lock=verified)
set(library_cases ${cases})
list(FILTER library_cases INCLUDE REGEX "/(library|memory|time|waiting)[.]cpp$")
fencepost_test(checker tool cases_libcxx DEPENDS fencepost COMMAND ${run} ${libcxx} ${library_cases} ${instead})
fencepost_test(checker tool cases_libcxx_long DEEP DEPENDS fencepost COMMAND ${run} ${libcxx} ${cases} ${instead})
# Before C++20, libstdc++ keeps std::string in its shared library.
fencepost_test(checker tool strings_cxx17 DEPENDS fencepost
               COMMAND ${run} g++ --flag=-std=c++17 "${CMAKE_CURRENT_SOURCE_DIR}/pairs/string_character.cpp")

# Every library, standard and level. A test's command may start with what installs its compiler.
function(test_library name)
  foreach(standard IN ITEMS 17 20 23)
    set(where "")
    if(standard EQUAL 17)
      set(where --where-it-compiles)
    endif()
    foreach(level IN ITEMS 0 2)
      fencepost_test(checker tool pairs_${name}_cxx${standard}_O${level} DEEP DEPENDS fencepost
                     COMMAND ${ARGN} --flag=-std=c++${standard} --flag=-O${level} ${where} ${pairs})
    endforeach()
  endforeach()
endfunction()
test_library(libstdcxx12 ${run} g++)
test_library(libcxx ${run} ${libcxx})
foreach(version IN ITEMS 13 14 15 16)
  set(folder "${PROJECT_BINARY_DIR}/gxx${version}")
  set(command "${PROJECT_SOURCE_DIR}/tests/support/with_conda" "${folder}" gxx=${version} gcc=${version} --
              ${run} "${folder}/bin/g++" --flag=-idirafter/usr/include)  # For Boost.
  set(instead --instead=cas_and_padding=verified)
  if(version EQUAL 16)
    list(APPEND instead --instead=semaphore_as_lock=verified)
  endif()
  fencepost_test(checker tool cases_libstdcxx${version} DEEP DEPENDS fencepost COMMAND ${command} ${cases} ${pairs}
                 ${instead})
  if(version MATCHES "14|16")
    test_library(libstdcxx${version} ${command})
  endif()
endforeach()
