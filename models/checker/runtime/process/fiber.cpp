#include "models/checker/runtime/process/fiber.hpp"

#include <pthread.h>
#include <semaphore.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include "models/checker/runtime/process/modules.hpp"
#include "models/checker/runtime/process/system.hpp"

namespace fencepost::checker {
namespace {

// Only the C library can make a block of thread-local storage that it will accept, and only for a real thread. So each
// fiber borrows the block of a thread that does nothing.
Address borrow_thread_locals(Range memory) {
  struct Loan {
    sem_t made;
    Address pointer;
  };
  static Loan loan;
  sem_init(&loan.made, 0, 0);
  sigset_t all_signals;
  sigfillset(&all_signals);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, pointer_to(memory.begin), memory.size());
  pthread_attr_setsigmask_np(&attributes, &all_signals);
  const auto lend = [](void*) -> void* {
    loan.pointer = thread_pointer();
    sem_post(&loan.made);
    for (;;) pause();
  };
  pthread_t lender{};
  errno = pthread_create(&lender, &attributes, lend, nullptr);
  require(errno == 0, "fencepost: pthread_create");
  pthread_attr_destroy(&attributes);
  while (sem_wait(&loan.made) != 0) {
  }
  return loan.pointer;
}

}  // namespace

void Fiber::map(ThreadId thread) {
  const Range memory{layout::stack(thread).begin, layout::heap(thread).end};
  constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
  void* const wanted = pointer_to(memory.begin);
  require(mmap(wanted, memory.size(), PROT_READ | PROT_WRITE, kFlags, -1, 0) == wanted, "fencepost: mmap");
  madvise(wanted, memory.size(), MADV_NOHUGEPAGE);
  stack_floor_ = memory.begin;
  if (real_thread_pointer_ == 0) {
    real_thread_pointer_ = active_thread_pointer_ = thread_pointer();
    errno_offset_ = address_of(&errno) - real_thread_pointer_;
    frame_offset_ = address_of(&__fencepost_frame) - real_thread_pointer_;
  }
  const Address active = active_thread_pointer_;
  leave_all();
  thread_pointer_ = borrow_thread_locals(layout::thread_locals(thread));
  use_thread_pointer(active);
}

void Fiber::limit_stack(ThreadId thread, std::size_t size) {
  static const auto kPageSize = static_cast<Address>(getpagesize());
  const Range stack = layout::stack(thread);
  const Address floor = (stack.end - std::min(size, stack.size())) & ~(kPageSize - 1);
  const Address old = std::exchange(stack_floor_, floor);
  if (floor < old)
    require(mprotect(pointer_to(floor), old - floor, PROT_READ | PROT_WRITE) == 0, "fencepost: mprotect");
  if (floor > old) require(mprotect(pointer_to(old), floor - old, PROT_NONE) == 0, "fencepost: mprotect");
}

void Fiber::reset(ThreadId thread, void (*body)(), std::size_t stack_size) {
  if (thread_pointer_ == 0) map(thread);
  limit_stack(thread, stack_size);
  error_number() = 0;
  innermost_frame() = 0;
  for (const Module& module : program_modules()) {
    if (module.thread_local_size == 0) continue;
    std::byte* block = pointer_to(thread_locals(module).begin);
    std::memset(block, 0, module.thread_local_size);
    std::memcpy(block, module.thread_local_image.data(), module.thread_local_image.size());
  }
  body_ = body;
  const Range stack = layout::stack(thread);
  context = boost::context::detail::make_fcontext(pointer_to(stack.end), stack.size(), [](auto from) {
    arrive(from);
    body_();
  });
}

void Fiber::leave_all() {
  if (real_thread_pointer_ != 0) use_thread_pointer(real_thread_pointer_);
}

}  // namespace fencepost::checker
