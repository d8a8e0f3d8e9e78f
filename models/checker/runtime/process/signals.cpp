#include "models/checker/runtime/process/signals.hpp"

#include <sys/time.h>

#include <csignal>
#include <cstring>
#include <string>

#include "models/checker/runtime/process/modules.hpp"
#include "models/checker/runtime/process/system.hpp"
#include "models/checker/runtime/runtime.hpp"

namespace fencepost::checker {
namespace {

constexpr suseconds_t kWatchdogTick = 10'000;
constexpr int kTicksOfEndlessLoop = 100;

// Frames are larger here than in an ordinary build, so a stack overflows only when it is far past its size.
void on_full_stack(Address address) {
  constexpr std::size_t kRoomForRuntime = std::size_t{64} << 10U;
  Thread& thread = running_thread();
  const Range stack = layout::stack(thread.id());
  const std::size_t surely_too_much = 2 * std::min(thread.handle.stack_size, stack.size()) + kRoomForRuntime;
  if (stack.end - address > surely_too_much || runtime.options.what_if) {
    runtime.halts.fail(FaultKind::kCrash, "stack overflow");
  }
  if (!stack.contains(address)) runtime.halts.give_up(Incompleteness::Cause::kLimit, "a stack grows past 70 MB");
  thread.fiber.limit_stack(thread.id(), surely_too_much);
  runtime.halts.note_incomplete(Incompleteness::Cause::kUnmodelled,
                                "a stack that is about full: whether it overflows depends on the compiler");
}

void on_crash(int signal, siginfo_t* info, void* /*context*/) {
  const Address address = address_of(info->si_addr);
  if (signal == SIGSEGV && info->si_code == SEGV_ACCERR && runtime.state.globals.save_page(address)) return;
  end_faulty_capture();
  if (runtime.scheduler.running() == nullptr) {
    std::signal(signal, SIG_DFL);
    raise(signal);
  }
  const Thread& thread = running_thread();
  if (signal == SIGSEGV && Range{layout::region(thread.id()), thread.fiber.stack_floor()}.contains(address)) {
    return on_full_stack(address);
  }
  std::string message = strsignal(signal);
  if (signal == SIGSEGV && info->si_code != SI_KERNEL && address < static_cast<Address>(getpagesize())) {
    message = "null pointer dereference";
  } else if (signal == SIGILL || signal == SIGTRAP) {
    message = "trap or illegal instruction";
  }
  runtime.halts.fail(FaultKind::kCrash, message);
}

void on_watchdog_tick(int /*signal*/, siginfo_t* /*info*/, void* context) {
  static std::uint64_t last_steps = 0;
  static int still_ticks = 0;
  const bool moved = std::exchange(last_steps, runtime.scheduler.steps()) != runtime.scheduler.steps();
  still_ticks = moved || runtime.scheduler.running() == nullptr ? 0 : still_ticks + 1;
  // Only the program's own code can be left at any instruction.
  const Address pc = interrupted_at(*static_cast<ucontext_t*>(context));
  // A loop that is known already need not be waited for again.
  if (still_ticks < 2 ||
      (still_ticks < kTicksOfEndlessLoop && running_thread().endless_at != running_thread().performed()))
    return;
  runtime.halts.is_overdue = running_thread().slow_path = true;
  if (!executable().code.contains(pc)) return;
  runtime.halts.cut_endless_loop();
}

void handle(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action{};
  action.sa_sigaction = handler;
  // Handlers leave by switching to the scheduler, so the signal must not stay blocked.
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  require(sigaction(signal, &action, nullptr) == 0, "fencepost: sigaction");
}

}  // namespace

void catch_signals() {
  static std::array<std::byte, 256 * std::size_t{1024}> memory;
  const stack_t stack{memory.data(), 0, memory.size()};
  require(sigaltstack(&stack, nullptr) == 0, "fencepost: sigaltstack");
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP}) handle(signal, on_crash);
  handle(SIGVTALRM, on_watchdog_tick);
}

void start_watchdog() {
  const itimerval timer{{0, kWatchdogTick}, {0, kWatchdogTick}};
  require(setitimer(ITIMER_VIRTUAL, &timer, nullptr) == 0, "fencepost: setitimer");
}

}  // namespace fencepost::checker
