// A program's own malloc would also serve the C library and the runtime, before any execution has begun. So it is
// hidden from other modules, and the runtime sends the C++ library's calls to it by another name.
#include "models/checker/abi/hooks.hpp"
#include "models/checker/instrument/steps.hpp"

namespace fencepost::checker {

void hide_own_allocator(llvm::Module& module) {
  for (const std::string_view name : kAllocatorFunctions) {
    llvm::GlobalValue* const function = module.getNamedValue(name);
    if (function == nullptr || function->isDeclarationForLinker() || function->hasLocalLinkage()) continue;
    llvm::GlobalAlias::create(llvm::GlobalValue::WeakAnyLinkage, llvm::Twine(kOwnPrefix) + name, function);
    function->setVisibility(llvm::GlobalValue::HiddenVisibility);
  }
}

}  // namespace fencepost::checker
