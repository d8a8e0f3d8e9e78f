# Tests of the build and of the commands in ci/. They belong to no component, so ci/test runs them and ci/audit does not.
find_package(Python3 REQUIRED)
set(python env "PYTHONPATH=${PROJECT_SOURCE_DIR}/ci" "${Python3_EXECUTABLE}" -B)
foreach(subject IN ITEMS commands audit report)
  fencepost_test(project tool ${subject} COMMAND ${python} "${CMAKE_CURRENT_SOURCE_DIR}/${subject}_test.py")
endforeach()
# It needs the package chromium, which ci/setup leaves out.
fencepost_test(project tool browser COMMAND ${python} "${CMAKE_CURRENT_SOURCE_DIR}/browser_test.py" DEEP)
fencepost_test(project tool embedding COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/embedding_test" "${PROJECT_BINARY_DIR}")
