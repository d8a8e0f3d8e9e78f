// Lets `fencepost hotspot` tell which lines a search has run.
#include "models/checker/instrument/hook_calls.hpp"
#include "models/checker/instrument/steps.hpp"

namespace fencepost::checker {

// A line keeps its call even if its own code is later folded away.
void announce_lines(llvm::Function& function) {
  for (llvm::BasicBlock& block : function) {
    unsigned line = 0;
    const llvm::CallInst* tail_call = block.getTerminatingMustTailCall();
    for (llvm::Instruction& instruction : llvm::make_range(block.getFirstInsertionPt(), block.end())) {
      const llvm::DebugLoc& location = instruction.getDebugLoc();
      if (location && location.getLine() != 0 && std::exchange(line, location.getLine()) != location.getLine()) {
        Builder builder(&instruction);
        // The command finds these calls by their relocations, so they must be direct.
        call_hook(builder, "reached", Suspends::kNo, builder.getVoidTy(), {})
            ->getCalledFunction()
            ->removeFnAttr(llvm::Attribute::NonLazyBind);
      }
      if (&instruction == tail_call) break;
    }
  }
}

}  // namespace fencepost::checker
