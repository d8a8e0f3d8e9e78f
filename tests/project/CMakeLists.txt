# Tests of the build and of the commands in ci/. They belong to no component, so ci/test runs them and ci/audit does not.
find_package(Python3 REQUIRED)
set(python env "PYTHONPATH=${PROJECT_SOURCE_DIR}/ci" "${Python3_EXECUTABLE}" -B)
foreach(subject IN ITEMS setup fuzz_command commands audit report)
  fencepost_test(project tool ${subject} COMMAND ${python} "${CMAKE_CURRENT_SOURCE_DIR}/${subject}_test.py")
endforeach()
# It needs the package chromium, which ci/setup leaves out.
fencepost_test(project tool browser COMMAND ${python} "${CMAKE_CURRENT_SOURCE_DIR}/browser_test.py" DEEP)

set(install "${CMAKE_CURRENT_SOURCE_DIR}/install_test")
foreach(way IN ITEMS deb tgz prefix)
  fencepost_test(project tool install_${way} COMMAND "${install}" ${way} "${PROJECT_BINARY_DIR}" DEPENDS fencepost)
endforeach()
fencepost_test(project tool install_subdirectory COMMAND "${install}" subdirectory "${PROJECT_BINARY_DIR}")
fencepost_test(project tool install_fetched COMMAND "${install}" fetched "${PROJECT_BINARY_DIR}" DEEP)
