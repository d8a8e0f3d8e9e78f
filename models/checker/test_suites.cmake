# The CMake functions for users' test suites. The build tree gets the same file as an installation.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_BINDIR BASE_DIRECTORY "${FENCEPOST_INSTALL_CMAKEDIR}" OUTPUT_VARIABLE bin_from_here)
cmake_path(RELATIVE_PATH support BASE_DIRECTORY "${FENCEPOST_INSTALL_CMAKEDIR}" OUTPUT_VARIABLE support_from_here)
set(module "${PROJECT_BINARY_DIR}/${FENCEPOST_INSTALL_CMAKEDIR}/FencepostChecking.cmake")
configure_file(FencepostChecking.cmake.in "${module}" @ONLY)
include("${module}")
install(FILES "${module}" DESTINATION "${FENCEPOST_INSTALL_CMAKEDIR}")
