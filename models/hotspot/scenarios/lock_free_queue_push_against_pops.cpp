// Unit: LockFreeQueue
// Only with: share/utilities/lockFreeQueue.hpp
// Popping the last element does not lose the next. One queued; a push against two pops.
#include "lock_free_queue.hpp"

Queue queue;

int main() { push_against_pops(queue); }
