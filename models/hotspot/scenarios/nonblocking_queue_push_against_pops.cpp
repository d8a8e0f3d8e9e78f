// Unit: NonblockingQueue
// Only with: share/utilities/nonblockingQueue.hpp
// Popping the last element does not lose the next. One queued; a push against two pops.
#include "queues.hpp"
#include "utilities/nonblockingQueue.inline.hpp"

NonblockingQueue<Node, &Node::next_ptr> queue;

int main() { push_against_pops(queue); }
