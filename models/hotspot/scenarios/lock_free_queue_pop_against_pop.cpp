// Unit: LockFreeQueue
// Only with: share/utilities/lockFreeQueue.hpp
// A pop that loses a race does not call the queue empty. Two queued; two pops.
#include "lock_free_queue.hpp"

Queue queue;

int main() { pop_against_pop(queue); }
