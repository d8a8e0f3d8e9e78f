// The parts of libstdc++ that are compiled into the library, where no access is instrumented, and yet work on the
// program's shared data: the links of lists and trees, and the count of an exception's owners.
#include <cxxabi.h>
#include <dlfcn.h>
#include <unwind.h>

#include <list>
#include <map>

#include "models/checker/runtime/library/interceptors.hpp"

namespace fencepost::checker {
namespace {

// Lists. The runtime's own copy of libstdc++ does the work.

using ListNode = std::__detail::_List_node_base;

void writes_link(ListNode* const& link) { writes(&link, sizeof(ListNode*)); }

void hook(ListNode* node, ListNode* position) {
  writes(node, sizeof *node);
  writes_link(position->_M_prev);
  writes_link(position->_M_prev->_M_next);
  node->_M_hook(position);
}

void writes_neighbours(const ListNode* node) {
  reads(node, sizeof *node);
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
    writes(node, sizeof *node);
    node = node->_M_next;
  } while (node != head);
  head->_M_reverse();
}

void swap_lists(ListNode* a, ListNode* b) {
  for (const ListNode* head : {a, b}) {
    writes(head, sizeof *head);
    writes_neighbours(head);
  }
  ListNode::swap(*a, *b);
}

// Red-black trees.

using TreeNode = std::_Rb_tree_node_base;

TreeNode* follow(TreeNode* const& link) {
  reads(&link, sizeof(TreeNode*));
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
    program.leave_stretch();
    nodes().assign({{&header, header}});
    for (TreeNode* node = lowest; node != &header; node = node->_M_parent) save(node, 4);
  }
  TreeChange(const TreeChange&) = delete;
  TreeChange& operator=(const TreeChange&) = delete;

  ~TreeChange() {
    for (const auto& [node, old] : nodes()) {
      const TreeNode now = std::exchange(*node, old);  // A write is reported before it is made.
      if (now._M_color != old._M_color) writes(&node->_M_color, sizeof node->_M_color);
      for (const auto link : {&TreeNode::_M_parent, &TreeNode::_M_left, &TreeNode::_M_right}) {
        if (now.*link != old.*link) writes(&(node->*link), sizeof(TreeNode*));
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
  writes(node, sizeof *node);
  const TreeChange change(parent, *header);
  std::_Rb_tree_insert_and_rebalance(left, node, parent, *header);
}

TreeNode* erase_from_tree(TreeNode* node, TreeNode* header) {
  reads(node, sizeof *node);
  const TreeChange change(node->_M_left != nullptr && node->_M_right != nullptr ? std::_Rb_tree_increment(node) : node,
                          *header);
  return std::_Rb_tree_rebalance_for_erase(node, *header);
}

std::size_t hash_bytes(const void* data, std::size_t size, std::size_t seed) {
  reads(data, size);
  return std::_Hash_bytes(data, size, seed);
}

void* cast(const void* object, const abi::__class_type_info* from, const abi::__class_type_info* to,
           std::ptrdiff_t hint) {
  reads(object, sizeof(void*));
  return abi::__dynamic_cast(object, from, to, hint);
}

// Exceptions. The last owner destroys one, after all the others' uses, as the library's acq_rel count ensures.

constexpr const char* kReleaseException = "_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv";

template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

void release_exception(void** owner) {
  static auto* const kRelease = real<void(void**)>(kReleaseException);
  writes(owner, sizeof *owner);
  if (*owner != nullptr) take_turn(*owner, Order::kAcqRel);
  kRelease(owner);
}

// Copies of a standard exception share its text, under a count that the search cannot see. Here each gets its own.
struct TextError {
  const void* table;
  const char* text;
};

constexpr const char* kRuntimeError = "_ZNSt13runtime_errorC2EPKc";
constexpr const char* kLogicError = "_ZNSt11logic_errorC2EPKc";

template <const char* const& kFromText>
void copy_error(TextError* copy, const TextError* original) {
  static auto* const kConstruct = real<void(TextError*, const char*)>(kFromText);
  program.leave_stretch();
  reads(original, sizeof *original);
  writes(copy, sizeof *copy);
  kConstruct(copy, original->text);
}

TextError* assign_error(TextError* target, const TextError* original) {
  static auto* const kDestroy = real<void(TextError*)>("_ZNSt13runtime_errorD2Ev");
  TextError copy{};
  copy_error<kRuntimeError>(&copy, original);
  writes(target, sizeof *target);
  std::swap(copy.text, target->text);
  kDestroy(&copy);
  return target;
}

void end_catch() {
  // The Itanium ABI's records, as far as they are needed. One that was thrown again begins with the original's address.
  struct Caught {
    const void* original;
    std::array<void*, 9> rest;
    _Unwind_Exception header;
  };
  static auto* const kCaught = real<Caught**()>("__cxa_get_globals");
  static auto* const kEndCatch = real<void()>("__cxa_end_catch");
  program.leave_stretch();
  if (const Caught* caught = *kCaught(); caught != nullptr && program.is_concurrent()) {
    take_turn((caught->header.exception_class & 1U) != 0 ? caught->original : caught + 1, Order::kAcqRel);
  }
  kEndCatch();
}

}  // namespace

void add_cxx_library(Interceptors& table) {
  table.plain<hook>("_ZNSt8__detail15_List_node_base7_M_hookEPS0_");
  table.plain<unhook>("_ZNSt8__detail15_List_node_base9_M_unhookEv");
  table.plain<transfer>("_ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_");
  table.plain<reverse>("_ZNSt8__detail15_List_node_base10_M_reverseEv");
  table.plain<swap_lists>("_ZNSt8__detail15_List_node_base4swapERS0_S1_");
  table.plain<step_in_tree<true>>("_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base");
  table.plain<step_in_tree<true>>("_ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base");
  table.plain<step_in_tree<false>>("_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base");
  table.plain<step_in_tree<false>>("_ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base");
  table.plain<insert_into_tree>("_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_");
  table.plain<erase_from_tree>("_ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_");
  table.plain<hash_bytes>("_ZSt11_Hash_bytesPKvmm");
  table.plain<cast>("__dynamic_cast");
  table.event<release_exception>(kReleaseException);
  for (const char* name : {"_ZNSt13runtime_errorC1ERKS_", "_ZNSt13runtime_errorC2ERKS_"})
    table.plain<copy_error<kRuntimeError>>(name);
  for (const char* name : {"_ZNSt11logic_errorC1ERKS_", "_ZNSt11logic_errorC2ERKS_"})
    table.plain<copy_error<kLogicError>>(name);
  for (const char* name : {"_ZNSt13runtime_erroraSERKS_", "_ZNSt11logic_erroraSERKS_"}) table.plain<assign_error>(name);
  table.event<end_catch>("__cxa_end_catch");
  // The standard streams are set up once, before the search, and always write through at once.
  for (const char* name : {"_ZNSt8ios_base4InitC1Ev", "_ZNSt8ios_base4InitD1Ev", "_ZNSt8ios_base15sync_with_stdioEb"}) {
    table.plain<just_return<1>>(name);
  }
}

}  // namespace fencepost::checker
