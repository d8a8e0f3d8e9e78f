// Unit: LockFreeStack
// Each element is popped once, with what was written before its push. Two pushes against two threads' pops.
#include "nodes.hpp"
#include "utilities/lockFreeStack.hpp"

Node nodes[3];
LockFreeStack<Node, &Node::next_ptr> stack;

void pop() {
  if (Node* node = take(stack.pop())) guarantee(node->next == nullptr, "a popped element is unlinked");
}

int main() {
  stack.push(give(nodes[0]));
  fencepost::hotspot::in_parallel([] { stack.push(give(nodes[1])); },
                                  [] {
                                    stack.push(give(nodes[2]));
                                    pop();
                                  },
                                  pop);
  guarantee(stack.length() == 1, "neither pop found the stack empty");
  pop();
  guarantee(stack.empty(), "all is popped");
  expect_all_taken(nodes);
}
