// Unit: TaskQueue
// A slow thief cannot claim a slot after the indices have gone right round. The owner pushes and steals four times,
// against one steal.
#include "tasks.hpp"

Queue queue;

int main() {
  push(queue);
  fencepost::hotspot::in_parallel(
      [] {
        for (int i = 0; i < 4; ++i) {
          steal(queue);
          try_push(queue);
        }
      },
      [] { steal(queue); });
  drain(queue);
}
