# The core is headers only, so a program under the checker instruments exactly the code that ships.
find_package(Threads REQUIRED)
add_library(fencepost_core INTERFACE)
add_library(fencepost::core ALIAS fencepost_core)
set_target_properties(fencepost_core PROPERTIES EXPORT_NAME core)
target_compile_features(fencepost_core INTERFACE cxx_std_20)
target_include_directories(fencepost_core INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>"
                                                    "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(fencepost_core INTERFACE Threads::Threads)
# So that libraries which a program opens share its state of each thread: see sync/thread_state.hpp.
target_link_options(fencepost_core INTERFACE "LINKER:--export-dynamic-symbol=fencepost_this_thread")

install(TARGETS fencepost_core EXPORT fencepost)
install(DIRECTORY fencepost TYPE INCLUDE)
