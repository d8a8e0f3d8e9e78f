# The AArch64 command and runtime, under qemu. The checker computes what the model allows, so qemu's ordering is no matter.
if(NOT CMAKE_CROSSCOMPILING)
  return()
endif()

add_library(spawn_under_qemu MODULE spawn_under_qemu.cpp)
configure_file(fencepost.in fencepost @ONLY FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
set(command "${CMAKE_CURRENT_BINARY_DIR}/fencepost")
set(litmus /usr/bin/python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/../litmus/litmus_test.py")
set(folder "${CMAKE_CURRENT_SOURCE_DIR}/../programs")
set(programs /usr/bin/python3 -B "${folder}/run_programs.py" "${command}" aarch64-linux-gnu-g++)
file(GLOB all_programs CONFIGURE_DEPENDS "${folder}/pairs/*" "${folder}/cases/*.cpp")

fencepost_test(checker unit litmus COMMAND ${litmus} --every=250 "${command}" DEPENDS fencepost spawn_under_qemu)
fencepost_test(checker unit litmus_long COMMAND ${litmus} --every=10 "${command}" DEEP)
fencepost_test(checker unit programs COMMAND ${programs} "${folder}/pairs/exchange_spin_lock.cpp"
                                             "${folder}/pairs/thread_local_buffers.cpp" "${folder}/pairs/returned_structure.c"
                                             "${folder}/pairs/cpp20_waits.cpp")
set(accesses /usr/bin/python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/../accesses/accesses_test.py" "${command}" --levels=2)
fencepost_test(checker unit generated_accesses COMMAND ${accesses} --every=11)
fencepost_test(checker unit generated_accesses_long COMMAND ${accesses} DEEP)
fencepost_test(checker unit programs_long COMMAND ${programs} ${all_programs} DEEP)
