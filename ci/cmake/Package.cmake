# Installs the find_package(fencepost) config. Targets join it with install(TARGETS ... EXPORT fencepost), and a module
# by being installed as ${FENCEPOST_INSTALL_CMAKEDIR}/Fencepost<Name>.cmake.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(fencepost-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT fencepost NAMESPACE fencepost:: FILE fencepost-targets.cmake DESTINATION "${FENCEPOST_INSTALL_CMAKEDIR}")
install(FILES "${CMAKE_CURRENT_LIST_DIR}/fencepost-config.cmake" "${PROJECT_BINARY_DIR}/fencepost-config-version.cmake"
        DESTINATION "${FENCEPOST_INSTALL_CMAKEDIR}")
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" TYPE DOC RENAME copyright)

# `cpack` makes a .deb and a .tar.gz. A project that embeds this one keeps its own packaging.
if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_SOURCE_GENERATOR "")
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_PACKAGE_CONTACT "The fencepost project")
  set(CPACK_PACKAGE_VENDOR "${CPACK_PACKAGE_CONTACT}")
  set(CPACK_PACKAGE_DESCRIPTION "Header-only buffer lists, method ids and a collector state machine, after HotSpot's.")
  set(CPACK_PACKAGE_FILE_NAME "fencepost-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  if(FENCEPOST_CHECKER)
    string(APPEND CPACK_PACKAGE_DESCRIPTION "\nThe fencepost command explores every execution of a C or C++ program.")
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    # The command compiles what it checks with the Clang that its plugin fits, and links it with g++.
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${FENCEPOST_CLANG_VERSION}, g++ (>= 4:12), z3")
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "git, graphviz")
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, gdb, libgtest-dev")
  else()
    set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE all)
  endif()
  include(CPack)
endif()
