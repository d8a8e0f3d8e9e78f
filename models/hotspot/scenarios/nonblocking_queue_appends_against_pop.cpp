// Unit: NonblockingQueue
// Only with: share/utilities/nonblockingQueue.hpp
// Appends keep every element, and their order. An empty queue; a push and an append against a pop.
#include "queues.hpp"
#include "utilities/nonblockingQueue.inline.hpp"

NonblockingQueue<Node, &Node::next_ptr> queue;

int main() { appends_against_pop(queue); }
