#include "models/checker/instrument/library_names.hpp"

#include <llvm/ADT/SetVector.h>

#include "models/checker/instrument/hook_calls.hpp"

namespace fencepost::checker {
namespace {

llvm::Function* defined_callee(llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  auto* callee = call != nullptr
                     ? llvm::dyn_cast<llvm::Function>(call->getCalledOperand()->stripPointerCastsAndAliases())
                     : nullptr;
  return callee != nullptr && !callee->isDeclaration() && callee->getSubprogram() != nullptr ? callee : nullptr;
}

}  // namespace

std::optional<LibraryName> library_name(const llvm::Function& function) {
  const llvm::DISubprogram* source = function.getSubprogram();
  if (source == nullptr || source->getScope() == nullptr) return std::nullopt;
  const llvm::DIScope* outermost = source->getScope();
  while (outermost->getScope() != nullptr) outermost = outermost->getScope();
  if (!llvm::isa<llvm::DINamespace>(outermost) || outermost->getName() != "std") return std::nullopt;
  const llvm::StringRef scope = source->getScope()->getName().ltrim('_');
  return LibraryName{scope.split('<').first, scope.substr(scope.find('<')), source->getName().split('<').first};
}

std::vector<std::pair<llvm::CallBase*, LibraryName>> library_calls_in(llvm::Function& function) {
  std::vector<std::pair<llvm::CallBase*, LibraryName>> calls;
  for (llvm::Instruction* instruction : instructions_of(function)) {
    const llvm::Function* callee = defined_callee(*instruction);
    const std::optional<LibraryName> name = callee != nullptr ? library_name(*callee) : std::nullopt;
    if (name) calls.emplace_back(llvm::cast<llvm::CallBase>(instruction), *name);
  }
  return calls;
}

std::optional<TimeOrigin> clock_named_in(llvm::StringRef name) {
  if (name.contains("steady_clock")) return TimeOrigin::kSteadyClock;
  return name.contains("system_clock") ? std::optional(TimeOrigin::kSystemClock) : std::nullopt;
}

const llvm::DIType* without_aliases(const llvm::DIType* type) {
  // A pointer or a reference is a derived type too, and has a size of its own.
  while (llvm::isa_and_present<llvm::DIDerivedType>(type) && type->getSizeInBits() == 0)
    type = llvm::cast<llvm::DIDerivedType>(type)->getBaseType();
  return type;
}

const llvm::DIType* parameter_type(const llvm::Function& function, unsigned parameter, bool referred_to) {
  const auto types = function.getSubprogram()->getType()->getTypeArray();  // The result comes first.
  const llvm::DIType* type = without_aliases(parameter + 1 < types.size() ? types[parameter + 1] : nullptr);
  const auto* indirect = llvm::dyn_cast_or_null<llvm::DIDerivedType>(type);
  return referred_to && indirect != nullptr ? without_aliases(indirect->getBaseType()) : type;
}

std::uint64_t parameter_size(const llvm::Function& function, unsigned parameter) {
  const llvm::DIType* type = parameter_type(function, parameter, false);
  return type != nullptr ? type->getSizeInBits() / 8 : 0;
}

llvm::Function* call_operator_of(llvm::Function& function, unsigned parameter) {
  const llvm::DIType* type = parameter_type(function, parameter, true);
  llvm::SetVector<llvm::Function*> reached;
  reached.insert(&function);
  for (std::size_t index = 0; index < reached.size(); ++index) {
    llvm::Function* candidate = reached[index];
    const llvm::DISubprogram* source = candidate->getSubprogram();
    if (source->getScope() == type && source->getName() == "operator()") {
      return candidate->arg_size() == 1 && candidate->getReturnType()->isIntegerTy(1) ? candidate : nullptr;
    }
    for (llvm::Instruction* instruction : instructions_of(*candidate)) {
      if (llvm::Function* callee = defined_callee(*instruction)) reached.insert(callee);
    }
  }
  return nullptr;
}

}  // namespace fencepost::checker
