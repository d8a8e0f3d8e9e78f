// How the runtime gets control of a program that the fencepost command has started. Started in any other way, the
// program runs as usual.
#include <dlfcn.h>
#include <fcntl.h>

#include <cstdlib>

#include "models/checker/runtime/library/threads.hpp"
#include "models/checker/runtime/process/modules.hpp"
#include "models/checker/runtime/process/system.hpp"
#include "models/checker/runtime/runtime.hpp"
#include "models/checker/runtime/search/session.hpp"

namespace fencepost::checker {
namespace {

using Main = int(int, char**, char**);

struct {
  Main* main;
  int count;
  char** arguments;
  void (*body)(void*);
  void* body_argument;
} entry;

// Static constructors are part of every execution: they may allocate, and start threads.
void* run_main(void* /*unused*/) {
  for (const Address initializer : executable().initializers) {
    reinterpret_cast<Main*>(initializer)(entry.count, entry.arguments, environ);
  }
  exit_process(entry.main(entry.count, entry.arguments, environ));
}

void* run_body(void* /*unused*/) {
  entry.body(entry.body_argument);
  exit_process(0);
}

[[noreturn]] void take_over(void* (*main_routine)(void*)) {
  const char* path = std::getenv(kChannelVariable);
  const int file = path != nullptr ? open(path, O_RDWR) : -1;
  require(file >= 0, "fencepost: the command's channel");
  void* channel = mmap(nullptr, sizeof(Channel), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  require(channel != MAP_FAILED, "fencepost: mmap");
  Session(*static_cast<Channel*>(channel), path, main_routine).run();
}

}  // namespace

FENCEPOST_EXPORT int __libc_start_main(Main* main, int count, char** arguments, void* init, void* fini,
                                       void* loader_fini, void* stack_end) {
  if (std::getenv(kChannelVariable) == nullptr || std::getenv(kTestVariable) != nullptr) {
    auto* const real = reinterpret_cast<decltype(&__libc_start_main)>(dlsym(RTLD_NEXT, "__libc_start_main"));
    return real(main, count, arguments, init, fini, loader_fini, stack_end);
  }
  entry = {main, count, arguments, nullptr, nullptr};
  take_over(run_main);
}

/// Checks one function of a program that is already running, as the body of a test. It does not return.
FENCEPOST_EXPORT void __fencepost_check_body(void (*body)(void*), void* argument) {
  entry = {nullptr, 0, nullptr, body, argument};
  runtime.options.runs_main = false;
  take_over(run_body);
}

/// A failure in such a body. A search diverts the call.
FENCEPOST_EXPORT void __fencepost_fail(const char* /*message*/) { std::abort(); }

}  // namespace fencepost::checker
