find_package(Python3 REQUIRED)
set(litmus Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/litmus_test.py")
set(command -- $<TARGET_FILE:fencepost>)

if(NOT CMAKE_CROSSCOMPILING)
  fencepost_test(checker tool litmus_rc11 COMMAND ${litmus} --model=rc11 ${command} DEPENDS fencepost)
  fencepost_test(checker tool litmus_hardware COMMAND ${litmus} --model=x86-64 --model=sc --model=c++20 ${command})
endif()
