// Whatever could touch memory, order it or read the machine's state, and is not understood, is flagged where it stands.
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "models/checker/instrument/assembly.hpp"
#include "models/checker/instrument/hook_calls.hpp"
#include "models/checker/instrument/steps.hpp"

namespace fencepost::checker {
namespace {

// Intrinsics that LLVM says have effects, but that have none on shared memory. Each is the start of a name.
constexpr std::array<llvm::StringRef, 19> kHarmlessIntrinsics = {"llvm.lifetime.",
                                                                 "llvm.invariant.",
                                                                 "llvm.stacksave",
                                                                 "llvm.stackrestore",
                                                                 "llvm.va_",
                                                                 "llvm.prefetch",
                                                                 "llvm.trap",
                                                                 "llvm.debugtrap",
                                                                 "llvm.ubsantrap",
                                                                 "llvm.annotation",
                                                                 "llvm.var.annotation",
                                                                 "llvm.ptr.annotation",
                                                                 "llvm.launder.",
                                                                 "llvm.experimental.noalias.",
                                                                 "llvm.experimental.constrained.",
                                                                 "llvm.get.rounding",
                                                                 "llvm.eh.typeid.for",
                                                                 "llvm.x86.sse2.pause",
                                                                 "llvm.aarch64.hint"};

Architecture architecture_of(const llvm::Module& module) {
  return llvm::Triple(module.getTargetTriple()).isAArch64() ? Architecture::kAArch64 : Architecture::kX86;
}

std::optional<std::string> unmodelled_assembly(const llvm::CallBase& call) {
  const auto& assembly = *llvm::cast<llvm::InlineAsm>(call.getCalledOperand());
  std::vector<unsigned> memory_operands;
  for (const auto& [number, constraint] : llvm::enumerate(assembly.ParseConstraints())) {
    if (constraint.isIndirect) memory_operands.push_back(static_cast<unsigned>(number));
  }
  return first_unmodelled_instruction(assembly.getAsmString(), architecture_of(*call.getModule()), memory_operands);
}

std::optional<std::string> unmodelled_call(const llvm::CallBase& call) {
  if (call.isInlineAsm()) {
    const std::optional<std::string> name = unmodelled_assembly(call);
    return name ? std::optional("the instruction `" + *name + "`, in inline assembly") : std::nullopt;
  }
  const llvm::Function* callee = call.getCalledFunction();
  // The runtime lets these run, for GoogleTest's sake. Checked code must have its own copies: see frontend.cpp.
  const auto is_of_string = [](llvm::StringRef name) {
    return name.starts_with("_ZNSt7__cxx1112basic_stringI") || name.starts_with("_ZNKSt7__cxx1112basic_stringI");
  };
  if (callee != nullptr && callee->isDeclarationForLinker() && is_of_string(callee->getName())) {
    return "a member of std::string that was not compiled with the program";
  }
  if (callee == nullptr || !callee->isIntrinsic() || llvm::isa<llvm::MemIntrinsic>(call)) return std::nullopt;
  const llvm::StringRef name = callee->getName();
  if (!call.mayReadOrWriteMemory() && !call.mayHaveSideEffects()) return std::nullopt;
  if (llvm::any_of(kHarmlessIntrinsics, [&](llvm::StringRef start) { return name.starts_with(start); })) {
    return std::nullopt;
  }
  return "the intrinsic `" + name.str() + "`";
}

std::optional<std::string> unmodelled(llvm::Instruction& instruction) {
  if (uses_another_address_space(instruction)) return "an access in another address space";
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) return unmodelled_call(*call);
  if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) {
    if (instruction.hasMetadata(llvm::LLVMContext::MD_nontemporal)) return "a non-temporal access";
    if (llvm::getLoadStoreType(&instruction)->isScalableTy()) return "an access to a scalable vector";
    return std::nullopt;
  }
  if (instruction.isAtomic() || llvm::isa<llvm::VAArgInst>(instruction) || !instruction.mayReadOrWriteMemory()) {
    return std::nullopt;
  }
  return std::string("the LLVM instruction `") + instruction.getOpcodeName() + "`";
}

}  // namespace

bool uses_another_address_space(const llvm::Instruction& instruction) {
  const bool accesses =
      instruction.isAtomic() || llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::MemIntrinsic>(instruction);
  return accesses && llvm::any_of(instruction.operands(), [](const llvm::Value* operand) {
           return operand->getType()->isPointerTy() && operand->getType()->getPointerAddressSpace() != 0;
         });
}

void flag_unmodelled(llvm::Function& function) {
  for (llvm::Instruction* instruction : instructions_of(function)) {
    if (const std::optional<std::string> what = unmodelled(*instruction)) {
      Builder builder(instruction);
      call_unmodelled(builder, *what);
    }
  }
}

// Any file could call a function that is written in assembly, and no call can be put into it. So the program is flagged
// as it starts.
void flag_file_scope_assembly(llvm::Module& module) {
  const bool has_naked_function = llvm::any_of(module, [](const llvm::Function& function) {
    return !function.isDeclaration() && function.hasFnAttribute(llvm::Attribute::Naked);
  });
  if (!has_naked_function && !could_define_code(module.getModuleInlineAsm(), architecture_of(module))) return;
  llvm::Function* constructor = llvm::createSanitizerCtor(module, "fencepost.assembly");
  Builder builder(constructor->getEntryBlock().getTerminator());
  call_unmodelled(builder, "a function that is written in assembly, in " + module.getSourceFileName());
  llvm::appendToGlobalCtors(module, constructor, 0);
}

}  // namespace fencepost::checker
