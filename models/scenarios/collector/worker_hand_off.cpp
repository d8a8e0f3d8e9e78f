// Each worker sees the task's input, the caller sees each worker's output, and a worker left out of a task sleeps on.
// Bounds: a pool of three; two tasks, the second on two workers.
#include <array>
#include <cassert>

#include <fencepost/sync/worker_pool.hpp>

int main() {
  fencepost::WorkerPool pool(3);
  std::array<int, 3> sums{};
  int input = 1;
  const auto add = [&](unsigned id) { sums.at(id) += input; };

  pool.run(3, add);
  assert(sums[0] == 1 && sums[1] == 1 && sums[2] == 1);

  input = 10;
  pool.run(2, add);
  assert(sums[0] == 11 && sums[1] == 11 && sums[2] == 1);
}
