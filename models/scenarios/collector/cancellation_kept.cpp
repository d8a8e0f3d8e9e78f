// cancellation_kept: serving one allocation failure erases neither a second one nor shutdown, and shutdown wins.
// Bounds: the control thread's side of the requests, serving once; one more failure; one shutdown.
#include <cassert>
#include <thread>

#include <fencepost/collector/requests.hpp>

using namespace fencepost;

int main() {
  detail::Requests requests;
  requests.post(Request::kAllocationFailure);
  detail::Tally served = requests.asked();

  std::thread mutator([&] {
    requests.post(Request::kAllocationFailure);
    assert(requests.cancellation() != Cancellation::kNone);
  });
  std::thread stopper([&] {
    requests.post_shutdown();
    assert(requests.cancellation() == Cancellation::kShutdown);
  });
  const Demand demand = requests.serve_and_wait(served, {}).demand;
  assert(demand.allocation_failure || demand.shutdown);
  assert(requests.cancellation() != Cancellation::kNone);

  mutator.join();
  stopper.join();
  assert(requests.cancellation() == Cancellation::kShutdown);
}
