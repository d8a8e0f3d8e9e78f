// Unit: LockFreeStack
// A list goes on and comes off whole. Two prepends of two elements against one pop_all.
#include "nodes.hpp"
#include "utilities/lockFreeStack.hpp"

Node nodes[4];
LockFreeStack<Node, &Node::next_ptr> stack;

Node& pair_from(int first) {
  stack.set_next(give(nodes[first]), &give(nodes[first + 1]));
  return nodes[first];
}

int main() {
  fencepost::hotspot::in_parallel([] { stack.prepend(pair_from(0)); }, [] { stack.prepend(pair_from(2), nodes[3]); },
                                  [] { take_list(stack.pop_all()); });
  take_list(stack.pop_all());
  expect_all_taken(nodes);
}
