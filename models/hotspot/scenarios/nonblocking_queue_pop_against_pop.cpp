// Unit: NonblockingQueue
// Only with: share/utilities/nonblockingQueue.hpp
// A pop that loses a race does not call the queue empty. Two queued; two pops.
#include "queues.hpp"
#include "utilities/nonblockingQueue.inline.hpp"

NonblockingQueue<Node, &Node::next_ptr> queue;

int main() { pop_against_pop(queue); }
