# Tests of the build and of the commands in ci/. They belong to no component, so ci/test runs them and ci/audit does not.
find_package(Python3 REQUIRED)
fencepost_test(project tool commands COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/commands_test.py")
fencepost_test(project tool embedding COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/embedding_test" "${PROJECT_BINARY_DIR}")
