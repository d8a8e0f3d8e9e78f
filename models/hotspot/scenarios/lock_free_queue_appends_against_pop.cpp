// Unit: LockFreeQueue
// Only with: share/utilities/lockFreeQueue.hpp
// Appends keep every element, and their order. An empty queue; a push and an append against a pop.
#include "lock_free_queue.hpp"

Queue queue;

int main() { appends_against_pop(queue); }
