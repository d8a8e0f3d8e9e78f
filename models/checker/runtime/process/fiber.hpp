// A thread of the program: a stack and a block of thread-local storage, on the checker's one real thread.
#pragma once

#include <boost/context/detail/fcontext.hpp>

#include "models/checker/runtime/process/modules.hpp"
#include "models/checker/runtime/process/stubs.hpp"

namespace fencepost::checker {

/// Uses Boost.Context's lowest layer, because a search abandons, copies and rewinds its fibers' stacks.
class Fiber {
 public:
  using Context = boost::context::detail::fcontext_t;

  /// Readies the fiber to run `body`, with fresh thread-local storage.
  void reset(ThreadId thread, void (*body)(), std::size_t stack_size);

  /// Lets the stack grow to this size, or to the most that it may be.
  void limit_stack(ThreadId thread, std::size_t size);
  [[nodiscard]] Address stack_floor() const { return stack_floor_; }

  /// Leaves the running fiber, which must be this one, for another.
  void switch_to(Fiber& next) {
    if (next.thread_pointer_ != 0) use_thread_pointer(next.thread_pointer_);
    arrive(boost::context::detail::jump_fcontext(next.context, this));
  }

  /// Goes back to the real thread's own thread-local storage, as fork needs.
  static void leave_all();

  [[nodiscard]] Address thread_locals() const { return thread_pointer_; }
  [[nodiscard]] Range thread_locals(const Module& module) const {
    const Address begin = thread_pointer_ + static_cast<Address>(module.thread_local_offset);
    return {begin, begin + module.thread_local_size};
  }

  [[nodiscard]] int& error_number() const { return *pointer_to<int>(thread_pointer_ + errno_offset_); }
  [[nodiscard]] FrameLink& innermost_frame() const { return *pointer_to<FrameLink>(thread_pointer_ + frame_offset_); }

  /// What `reset` starts afresh.
  void transfer(auto& archive, ThreadId thread) {
    archive.values(context, error_number(), innermost_frame());
    archive.memory({address_of(context), layout::stack(thread).end});
    for (const Module& module : program_modules()) archive.memory(thread_locals(module));
  }

  /// While the fiber is suspended, its stack pointer.
  Context context = nullptr;

 private:
  static void arrive(boost::context::detail::transfer_t from) { static_cast<Fiber*>(from.data)->context = from.fctx; }

  static void use_thread_pointer(Address pointer) {
    if (pointer != active_thread_pointer_) set_thread_pointer(active_thread_pointer_ = pointer);
  }

  void map(ThreadId thread);

  // The scheduler's own fiber has none, and runs with whichever was used last.
  Address thread_pointer_ = 0;
  Address stack_floor_ = 0;
  static inline Address active_thread_pointer_ = 0;
  static inline Address real_thread_pointer_ = 0;
  static inline Address errno_offset_ = 0;
  static inline Address frame_offset_ = 0;
  static inline void (*body_)() = nullptr;
};

}  // namespace fencepost::checker
