// The parts of libstdc++ that are compiled into the library, where no access is instrumented, and yet work on the
// program's shared data: the links of lists and trees, and the keys of hash tables.
#include <list>
#include <map>
#include <utility>
#include <vector>

#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/process/memory.hpp"

namespace fencepost::checker {
namespace {

// Lists. The runtime's own copy of libstdc++ does the work.

using ListNode = std::__detail::_List_node_base;

void writes_link(ListNode* const& link) { context::write(&link, sizeof(ListNode*)); }

void hook(ListNode* node, ListNode* position) {
  context::write(node, sizeof *node);
  writes_link(position->_M_prev);
  writes_link(position->_M_prev->_M_next);
  node->_M_hook(position);
}

void writes_neighbours(const ListNode* node) {
  context::read(node, sizeof *node);
  writes_link(node->_M_prev->_M_next);
  writes_link(node->_M_next->_M_prev);
}

void unhook(ListNode* node) {
  writes_neighbours(node);
  node->_M_unhook();
}

void transfer(ListNode* position, ListNode* first, ListNode* last) {
  if (position == last) return;
  for (const ListNode* node : {position, first, last}) {
    writes_link(node->_M_prev);
    writes_link(node->_M_prev->_M_next);
  }
  position->_M_transfer(first, last);
}

void reverse(ListNode* head) {
  const ListNode* node = head;
  do {
    context::write(node, sizeof *node);
    node = node->_M_next;
  } while (node != head);
  head->_M_reverse();
}

void swap_lists(ListNode* a, ListNode* b) {
  for (const ListNode* head : {a, b}) {
    context::write(head, sizeof *head);
    writes_neighbours(head);
  }
  ListNode::swap(*a, *b);
}

// Red-black trees.

using TreeNode = std::_Rb_tree_node_base;

TreeNode* follow(TreeNode* const& link) {
  context::read(&link, sizeof(TreeNode*));
  return link;
}

template <bool kForward>
TreeNode* step_in_tree(TreeNode* node) {
  constexpr auto kAhead = kForward ? &TreeNode::_M_right : &TreeNode::_M_left;
  constexpr auto kBehind = kForward ? &TreeNode::_M_left : &TreeNode::_M_right;
  TreeNode* const next = kForward ? std::_Rb_tree_increment(node) : std::_Rb_tree_decrement(node);
  if (!kForward && node->_M_color == std::_S_red && node->_M_parent->_M_parent == node) return follow(node->_M_right);
  if (TreeNode* below = follow(node->*kAhead)) {
    while (below != nullptr) below = follow(below->*kBehind);
  } else {
    while (node != next) follow((node = follow(node->_M_parent))->*kAhead);
  }
  return next;
}

// Rebalancing changes only nodes within three links of the path to the root. Those are compared before and after.
class TreeChange {
 public:
  TreeChange(TreeNode* lowest, TreeNode& header) {
    context::note_side_effect();
    nodes().assign({{&header, header}});
    for (TreeNode* node = lowest; node != &header; node = node->_M_parent) save(node, 4);
  }
  TreeChange(const TreeChange&) = delete;
  TreeChange& operator=(const TreeChange&) = delete;

  ~TreeChange() {
    for (const auto& [node, old] : nodes()) {
      const TreeNode now = std::exchange(*node, old);  // A write is reported before it is made.
      if (now._M_color != old._M_color) context::write(&node->_M_color, sizeof node->_M_color);
      for (const auto link : {&TreeNode::_M_parent, &TreeNode::_M_left, &TreeNode::_M_right}) {
        if (now.*link != old.*link) context::write(&(node->*link), sizeof(TreeNode*));
      }
      *node = now;
    }
  }

 private:
  static std::vector<std::pair<TreeNode*, TreeNode>>& nodes() {
    static std::vector<std::pair<TreeNode*, TreeNode>> saved;
    return saved;
  }

  static void save(TreeNode* node, int depth) {
    if (node == nullptr) return;
    nodes().emplace_back(node, *node);
    if (depth == 0) return;
    save(node->_M_left, depth - 1);
    save(node->_M_right, depth - 1);
  }
};

void insert_into_tree(bool left, TreeNode* node, TreeNode* parent, TreeNode* header) {
  context::write(node, sizeof *node);
  const TreeChange change(parent, *header);
  std::_Rb_tree_insert_and_rebalance(left, node, parent, *header);
}

TreeNode* erase_from_tree(TreeNode* node, TreeNode* header) {
  context::read(node, sizeof *node);
  const TreeChange change(node->_M_left != nullptr && node->_M_right != nullptr ? std::_Rb_tree_increment(node) : node,
                          *header);
  return std::_Rb_tree_rebalance_for_erase(node, *header);
}

std::size_t hash_bytes(const void* data, std::size_t size, std::size_t seed) {
  context::read(data, size);
  require_initialised_bytes(data, size, "a hash");
  if (size == sizeof(Address))
    context::note_exposure(static_cast<Address>(read_memory(address_of(data), sizeof(Address))));
  return std::_Hash_bytes(data, size, seed);
}

}  // namespace

void add_containers(Interceptors& table) {
  table.plain({"_ZNSt8__detail15_List_node_base7_M_hookEPS0_"}, hook);
  table.plain({"_ZNSt8__detail15_List_node_base9_M_unhookEv"}, unhook);
  table.plain({"_ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_"}, transfer);
  table.plain({"_ZNSt8__detail15_List_node_base10_M_reverseEv"}, reverse);
  table.plain({"_ZNSt8__detail15_List_node_base4swapERS0_S1_"}, swap_lists);
  table.plain({"_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base"}, step_in_tree<true>);
  table.plain({"_ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base"}, step_in_tree<true>);
  table.plain({"_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base"}, step_in_tree<false>);
  table.plain({"_ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base"}, step_in_tree<false>);
  table.plain({"_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_"}, insert_into_tree);
  table.plain({"_ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_"}, erase_from_tree);
  table.plain({"_ZSt11_Hash_bytesPKvmm"}, hash_bytes);
}

}  // namespace fencepost::checker
