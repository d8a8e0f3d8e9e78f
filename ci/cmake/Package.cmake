# Installs the find_package(fencepost) config. Targets join it with install(TARGETS ... EXPORT fencepost), and a module
# by being installed as ${FENCEPOST_INSTALL_CMAKEDIR}/Fencepost<Name>.cmake.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(fencepost-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT fencepost NAMESPACE fencepost:: FILE fencepost-targets.cmake DESTINATION "${FENCEPOST_INSTALL_CMAKEDIR}")
install(FILES "${CMAKE_CURRENT_LIST_DIR}/fencepost-config.cmake" "${PROJECT_BINARY_DIR}/fencepost-config-version.cmake"
        DESTINATION "${FENCEPOST_INSTALL_CMAKEDIR}")
