// cancellation_kept: serving one allocation failure erases neither later ones nor shutdown, and shutdown wins.
// Bounds: the control thread's side of the requests, serving once; four more failures, each on its own thread; one
// shutdown.
// Deep bounds: the control thread's side of the requests, serving once; five more failures, each on its own thread; one
// shutdown.
#include <cassert>
#include <thread>

#include <fencepost/collector/requests.hpp>

#include "models/scenarios/bounds.hpp"

using namespace fencepost;

constexpr std::size_t kMutators = bound(4, 5);

int main() {
  detail::Requests requests;
  requests.post(Request::kAllocationFailure);
  detail::Tally served = requests.asked();

  std::thread stopper([&] {
    requests.post_shutdown();
    assert(requests.cancellation() == Cancellation::kShutdown);
  });
  const auto fail = [&](std::size_t) {
    requests.post(Request::kAllocationFailure);
    assert(requests.cancellation() != Cancellation::kNone);
  };
  on_threads(kMutators, fail, [&] {
    const Demand demand = requests.serve_and_wait(served, {}).demand;
    assert(demand.allocation_failure || demand.shutdown);
    assert(requests.cancellation() != Cancellation::kNone);
  });

  stopper.join();
  assert(requests.cancellation() == Cancellation::kShutdown);
}
