// Where threads and the process begin and end.
#pragma once

#include <sys/types.h>

namespace fencepost::checker {

/// The bottom frame of every thread.
void run_thread();

/// What gettid returns.
pid_t thread_number();

/// Runs the thread's destructors, and ends it.
[[noreturn]] void finish_thread();

/// For a main thread that leaves by pthread_exit: the exit handlers run once every thread has ended.
void exit_after_the_last_thread();

[[noreturn]] void exit_process(int status);

}  // namespace fencepost::checker
