// What the debug information says of a function of the standard library.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstrTypes.h>

#include <optional>
#include <vector>

#include "models/checker/abi/hooks.hpp"

namespace fencepost::checker {

/// For std::__atomic_base<int>::wait: "atomic_base", "<int>" and "wait".
struct LibraryName {
  llvm::StringRef scope;  ///< The class or namespace, without leading underscores.
  llvm::StringRef scope_arguments;
  llvm::StringRef function;

  [[nodiscard]] bool is_on_smart_pointer() const {
    const bool is_pointer_to_one = scope_arguments.ends_with("*>");
    return !is_pointer_to_one &&
           (scope_arguments.starts_with("<std::shared_ptr<") || scope_arguments.starts_with("<std::weak_ptr<"));
  }
};

/// Nothing, unless the function is defined here and lies in namespace std.
std::optional<LibraryName> library_name(const llvm::Function& function);

/// The calls to functions that have such a name.
std::vector<std::pair<llvm::CallBase*, LibraryName>> library_calls_in(llvm::Function& function);

/// The standard clock that a mangled or demangled name mentions, if any.
std::optional<TimeOrigin> clock_named_in(llvm::StringRef name);

/// Sees through typedefs and qualifiers.
const llvm::DIType* without_aliases(const llvm::DIType* type);

/// Without aliases, and if asked seen through a pointer or reference. Parameters count as in the source, where `this`
/// is number 0.
const llvm::DIType* parameter_type(const llvm::Function& function, unsigned parameter, bool referred_to);

/// In bytes.
std::uint64_t parameter_size(const llvm::Function& function, unsigned parameter);

/// The `bool operator()()` of a parameter's class, if the function calls it, however indirectly.
llvm::Function* call_operator_of(llvm::Function& function, unsigned parameter);

}  // namespace fencepost::checker
