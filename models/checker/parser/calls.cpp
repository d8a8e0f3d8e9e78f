#include "models/checker/parser/calls.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "models/checker/parser/lines.hpp"
#include "models/checker/parser/names.hpp"
#include "models/checker/parser/order_argument.hpp"
#include "models/checker/support/strings.hpp"

namespace fencepost::checker {
namespace {

/// An atomic class, or a pointer, reference or array of one. The class's arguments may be unknown.
bool is_atomic_class(CXType type) {
  if (type.kind == CXType_Pointer || type.kind == CXType_LValueReference || type.kind == CXType_RValueReference) {
    return is_atomic_class(clang_getPointeeType(type));
  }
  if (const CXType element = clang_getArrayElementType(type); element.kind != CXType_Invalid) {
    return is_atomic_class(element);
  }
  const std::string name = name_of(clang_getTypeDeclaration(type));
  return name == "atomic" || name == "atomic_ref" || name == "atomic_flag";
}

/// C's `_Atomic T`.
bool is_atomic_qualified(CXCursor expression) { return type_of(expression).kind == CXType_Atomic; }

bool is_function(CXCursor cursor) {
  return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod ||
         cursor.kind == CXCursor_ConversionFunction;
}

/// Whether its declarations may come from another file than it does.
bool is_scope(CXCursor cursor) {
  return cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec ||
         cursor.kind == CXCursor_ClassDecl || cursor.kind == CXCursor_StructDecl ||
         cursor.kind == CXCursor_ClassTemplate || cursor.kind == CXCursor_ClassTemplatePartialSpecialization;
}

std::string file_of(CXCursor declaration) { return line_of(clang_getCursorLocation(declaration)).file; }

std::vector<CXCursor> arguments_of(CXCursor call) {
  std::vector<CXCursor> arguments(static_cast<std::size_t>(std::max(clang_Cursor_getNumArguments(call), 0)));
  for (unsigned index = 0; index < arguments.size(); ++index) arguments[index] = clang_Cursor_getArgument(call, index);
  return arguments;
}

/// A builtin's orders are its last arguments.
std::vector<std::optional<Order>> builtin_orders(Operation operation, const std::vector<CXCursor>& arguments) {
  const std::size_t count = operation == Operation::kCas ? 2 : 1;
  if (arguments.size() < count) return {std::nullopt};
  if (count == 1) return {constant_order(arguments.back())};
  return {constant_order(arguments[arguments.size() - 2]), constant_order(arguments.back())};
}

/// What an expression of C does to an `_Atomic` operand.
std::optional<Operation> operation_on_qualified(CXCursor expression, CXCursor operand) {
  if (!is_atomic_qualified(operand)) return std::nullopt;
  if (expression.kind == CXCursor_CompoundAssignOperator) return Operation::kUpdate;
  if (clang_getCursorBinaryOperatorKind(expression) == CXBinaryOperator_Assign) return Operation::kStore;
  const CXUnaryOperatorKind unary = clang_getCursorUnaryOperatorKind(expression);
  if (unary >= CXUnaryOperator_PostInc && unary <= CXUnaryOperator_PreDec) return Operation::kUpdate;
  // The implicit conversion to the plain type.
  if (expression.kind == CXCursor_UnexposedExpr && !is_atomic_qualified(expression)) return Operation::kLoad;
  return std::nullopt;
}

class CallFinder {
 public:
  explicit CallFinder(const Unit& unit) : lines_(unit), text_(unit.text()) {
    const auto visitor = [](CXCursor cursor, CXCursor, CXClientData self) {
      return static_cast<CallFinder*>(self)->visit(cursor) ? CXChildVisit_Recurse : CXChildVisit_Continue;
    };
    clang_visitChildren(clang_getTranslationUnitCursor(unit.get()), visitor, this);
  }

  std::vector<WrittenCall> calls() const {
    std::vector<WrittenCall> calls;
    for (const auto& [extent, found] : found_) {
      calls.push_back(found.call);
      calls.back().certain |= atomic_names_.contains(found.dependent_object);
    }
    return calls;
  }

 private:
  struct Found {
    WrittenCall call;
    std::string dependent_object = {};  ///< The object's name, if its type depends on a template's arguments.
  };

  /// Returns whether to look inside.
  bool visit(CXCursor cursor) {
    const bool is_variable = cursor.kind == CXCursor_FieldDecl || cursor.kind == CXCursor_VarDecl;
    if (is_variable && is_atomic_class(type_of(cursor)) && !name_of(cursor).empty()) {
      atomic_names_.insert(name_of(cursor));
    }
    if (clang_isDeclaration(cursor.kind) != 0) {
      return is_scope(cursor) || clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) == 0;
    }
    if (clang_isExpression(cursor.kind) == 0) return true;
    if (is_unevaluated(cursor)) return false;
    const std::vector<CXCursor> children = children_of(cursor);
    if (children.empty()) return true;

    if (cursor.kind == CXCursor_CallExpr) {
      visit_call(cursor, children.front());
    } else if (cursor.kind == CXCursor_UnexposedExpr && children.size() > 1) {
      visit_builtin(cursor, children);
    } else if (const auto operation = operation_on_qualified(cursor, children.front())) {
      add_operator(cursor, *operation).certain = true;
    }
    return true;
  }

  /// sizeof, alignof, noexcept and requires have cursors. The operand of decltype and typeof is known by its place.
  bool is_unevaluated(CXCursor expression) const {
    if (expression.kind == CXCursor_UnaryExpr || expression.kind == CXCursor_RequiresExpr) return true;
    std::string_view before = without_blanks_after(text_.substr(0, offset_of(begin_of(expression))));
    if (!before.ends_with('(')) return false;
    before.remove_suffix(1);
    const std::string_view keyword = name_ending_at(without_blanks_after(before).size());
    return keyword == "decltype" || keyword == "typeof" || keyword == "__typeof__" || keyword == "__typeof";
  }

  void visit_call(CXCursor call, CXCursor callee) {
    const CXCursor declaration = clang_getCursorReferenced(call);
    if (declaration.kind == CXCursor_Constructor) return;
    const std::string declared_name = is_function(declaration) ? name_of(declaration) : "";
    if (declared_name.starts_with("operator")) {
      const auto operation = operation_of_operator(declared_name);
      if (operation && has(name_of(clang_getCursorSemanticParent(declaration)), "atomic")) {
        add_operator(call, *operation).callee_file = file_of(declaration);
      }
      return;
    }

    const std::size_t name_end = offset_of(end_of(callee));
    const std::string_view name = name_ending_at(name_end);
    const bool is_method = callee.kind == CXCursor_MemberRefExpr;
    const auto function = is_method ? atomic_method(name) : atomic_free_function(name);
    if (!function) return;
    Found& found = add(call, name_end - name.size(), name, function->operation);
    const std::vector<CXCursor> arguments = arguments_of(call);
    if (function->is_builtin) {
      set_orders(found.call, builtin_orders(function->operation, arguments));
      found.call.certain = true;
      return;
    }

    // A call that is resolved has its default arguments among these.
    std::vector<std::optional<Order>> orders;
    for (std::size_t index = function->values; index < arguments.size(); ++index) {
      orders.push_back(is_memory_order(arguments[index]) ? constant_order(arguments[index]) : std::nullopt);
    }
    if (arguments.size() < function->values) orders = {std::nullopt};
    set_orders(found.call, orders);
    found.call.certain = !orders.empty() && found.call.order;
    if (is_function(declaration)) {
      found.call.callee_file = file_of(declaration);
    } else if (name.starts_with("compare_exchange_") || name.starts_with("atomic_compare_exchange_")) {
      found.call.certain = true;  // Hardly another class has such a function.
    } else if (is_method) {
      identify_object(found, children_of(callee));
    } else {
      identify_object(found, arguments);
    }
  }

  /// For a call that is not resolved before instantiation. The object is the first of `operands`.
  void identify_object(Found& found, const std::vector<CXCursor>& operands) const {
    if (operands.empty()) return;
    const CXCursor object = operands.front();
    if (is_atomic_class(type_of(object))) {
      found.call.certain = true;
    } else if (object.kind == CXCursor_ArraySubscriptExpr || object.kind == CXCursor_ParenExpr ||
               object.kind == CXCursor_UnaryOperator) {
      identify_object(found, children_of(object));
    } else if (type_of(object).kind == CXType_Dependent) {
      // `node->next.load()` is taken for atomic if some `next` is declared so.
      found.dependent_object = name_ending_at(offset_of(end_of(object)));
    }
  }

  /// Most atomic builtins are no calls in Clang's tree, and their operands are not kept in the written order.
  void visit_builtin(CXCursor expression, std::vector<CXCursor> operands) {
    const std::size_t begin = offset_of(begin_of(expression));
    const std::string_view rest = text_.substr(begin);
    const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, is_name_letter));
    const auto function = atomic_free_function(name);
    if (!function || !function->is_builtin) return;
    std::ranges::sort(operands, {}, [](CXCursor operand) { return offset_of(begin_of(operand)); });
    WrittenCall& call = add(expression, begin, name, function->operation).call;
    set_orders(call, builtin_orders(function->operation, operands));
    call.certain = true;
  }

  WrittenCall& add_operator(CXCursor expression, Operation operation) {
    WrittenCall& call = add(expression, offset_of(begin_of(expression)), kOperatorName, operation).call;
    set_orders(call, {});
    return call;
  }

  Found& add(CXCursor expression, std::size_t begin, std::string_view name, Operation operation) {
    const SourceLine first = lines_.at(begin);
    const std::size_t end = offset_of(end_of(expression));
    return found_[{begin, end}] = {{.file = first.file,
                                    .first_line = first.number,
                                    .last_line = lines_.at(end).number,
                                    .name = std::string(name),
                                    .operation = operation}};
  }

  static std::string_view without_blanks_after(std::string_view text) {
    return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  }

  std::string_view name_ending_at(std::size_t end) const {
    std::size_t begin = end;
    while (begin > 0 && is_name_letter(text_[begin - 1])) --begin;
    return text_.substr(begin, end - begin);
  }

  SourceLines lines_;
  std::string_view text_;
  /// By the offsets of their text, since libclang visits some expressions twice.
  std::map<std::pair<std::size_t, std::size_t>, Found> found_;
  std::set<std::string> atomic_names_;
};

}  // namespace

std::vector<WrittenCall> calls_in(const Unit& unit) { return CallFinder(unit).calls(); }

}  // namespace fencepost::checker
