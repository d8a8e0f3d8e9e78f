// POSIX barriers. One counts its arrivals outside its memory, so that the last to leave need not be waited for.
#include <pthread.h>

#include <array>
#include <cerrno>
#include <climits>

#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/library/object_life.hpp"

namespace fencepost::checker {
namespace {

constexpr std::string_view kBarrier = "a barrier";

struct Barrier {
  std::uint64_t first_arrival;
  std::uint64_t parties;
  std::array<std::uint64_t, 2> unused{};
};
static_assert(sizeof(Barrier) == sizeof(pthread_barrier_t));

int initialize_barrier(Barrier* barrier, const void* /*attributes*/, unsigned parties) {
  if (parties == 0 || parties >= UINT_MAX / 2) return EINVAL;
  return begin_life(barrier, {context::take_turn(&barrier->parties, Order::kAcqRel) + 1, parties}, kBarrier);
}

void use(const Barrier* barrier) {
  context::read(barrier, sizeof *barrier);
  require_initialised(barrier, kBarrier);
  if (barrier->parties == 0 || barrier->parties > UINT_MAX)
    context::unmodelled("a barrier that was made before the check began");
}

// A thread that is still waiting has read the barrier, and has done nothing since that could order that before this.
int destroy_barrier(Barrier* barrier) {
  require_initialised(barrier, kBarrier);
  return end_life(barrier, kBarrier);
}

int wait_at_barrier(Barrier* barrier) {
  use(barrier);
  const Barrier known = *barrier;
  const std::uint64_t arrival = context::take_turn(&barrier->parties, Order::kAcqRel);
  const std::uint64_t missing = known.parties - 1 - (arrival - known.first_arrival) % known.parties;
  if (missing == 0) return PTHREAD_BARRIER_SERIAL_THREAD;
  do {
    context::note_library_wait();
    Action& action = context::propose(Kind::kLoad, Operation::kWait);
    action.order = Order::kAcquire;
    action.internal = true;
  } while (context::perform_at(&barrier->parties, 0).value <= arrival + missing);
  return 0;
}

}  // namespace

void add_barriers(Interceptors& table) {
  table.event({"pthread_barrier_init"}, initialize_barrier);
  table.plain({"pthread_barrier_destroy"}, destroy_barrier);
  table.event({"pthread_barrier_wait"}, wait_at_barrier);
}

}  // namespace fencepost::checker
