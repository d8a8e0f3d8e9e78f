# Cross-compiles for AArch64 against the libraries that ci/setup unpacks, and runs the tests under qemu.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)

if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=[a-z,]*address")
  message(FATAL_ERROR "AddressSanitizer exhausts the machine's memory under qemu 7.2")
endif()

cmake_path(SET FENCEPOST_SYSROOT NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../../build/aarch64-sysroot")
if(NOT EXISTS "${FENCEPOST_SYSROOT}/packages.txt")
  message(FATAL_ERROR "${FENCEPOST_SYSROOT} is missing: run ci/setup")
endif()
set(CMAKE_FIND_ROOT_PATH "${FENCEPOST_SYSROOT}" /usr/aarch64-linux-gnu)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} "${FENCEPOST_SYSROOT}")
set(ENV{PKG_CONFIG_LIBDIR}
    "${FENCEPOST_SYSROOT}/usr/lib/aarch64-linux-gnu/pkgconfig:${FENCEPOST_SYSROOT}/usr/share/pkgconfig")

set(FENCEPOST_SYSROOT_LIBRARIES
    "${FENCEPOST_SYSROOT}/usr/lib/aarch64-linux-gnu:${FENCEPOST_SYSROOT}/lib/aarch64-linux-gnu")
set(CMAKE_EXE_LINKER_FLAGS_INIT "\"-Wl,-rpath-link,${FENCEPOST_SYSROOT_LIBRARIES}\"")

# Without setarch -R, ThreadSanitizer executes itself again to fix its addresses, and cannot from inside qemu.
find_program(FENCEPOST_QEMU qemu-aarch64 REQUIRED)
set(CMAKE_CROSSCOMPILING_EMULATOR setarch -R "${FENCEPOST_QEMU}" -L /usr/aarch64-linux-gnu
                                  -E "LD_LIBRARY_PATH=${FENCEPOST_SYSROOT_LIBRARIES}")
