#include "models/checker/parser/order_argument.hpp"

#include <memory>

#include "models/checker/parser/names.hpp"
#include "models/checker/parser/unit.hpp"

namespace fencepost::checker {

bool is_memory_order(CXCursor expression) {
  const CXType type = type_of(expression);
  return type.kind == CXType_Enum && name_of(clang_getTypeDeclaration(type)).ends_with("memory_order");
}

std::optional<Order> constant_order(CXCursor expression) {
  const std::unique_ptr<void, void (*)(CXEvalResult)> result(clang_Cursor_Evaluate(expression),
                                                             clang_EvalResult_dispose);
  if (!result || clang_EvalResult_getKind(result.get()) != CXEval_Int) return std::nullopt;
  const long long value = clang_EvalResult_getAsLongLong(result.get());
  if (!is_memory_order(expression)) return order_numbered(static_cast<std::size_t>(value));

  // Boost numbers its orders differently, so the enumerator's name decides.
  for (const CXCursor& enumerator : children_of(clang_getTypeDeclaration(type_of(expression)))) {
    if (enumerator.kind == CXCursor_EnumConstantDecl && clang_getEnumConstantDeclValue(enumerator) == value) {
      return order_named(name_of(enumerator));
    }
  }
  return std::nullopt;
}

}  // namespace fencepost::checker
