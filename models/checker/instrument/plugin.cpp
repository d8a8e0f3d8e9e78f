// The LLVM pass that instruments checked code. Clang loads it with -fpass-plugin, and it takes the place of Clang's own
// optimizer, so the code that runs is the same at every -O level.
//
// Accesses are fixed first, as the source makes them. Only then are functions inlined and locals promoted, which makes
// loops' states small and the program fast, and can neither add an access nor remove one.
#include <llvm/Config/llvm-config.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#include "models/checker/abi/hooks.hpp"
#include "models/checker/instrument/steps.hpp"

namespace fencepost::checker {
namespace {

llvm::cl::opt<bool> records_coverage("fencepost-coverage", llvm::cl::desc("Tell the runtime of each line that runs"));

// Coroutines become ordinary functions, whose frames are ordinary heap blocks.
constexpr llvm::StringRef kSplitCoroutines = "coro-cond(coro-early,cgscc(coro-split),coro-cleanup)";

// None of these moves or copies a call, and none deletes a marker that can be reached.
constexpr llvm::StringRef kInlineAndPromote =
    "cgscc(function(lower-expect,sroa<preserve-cfg>),inline,function(sroa<preserve-cfg>,sccp,early-cse)),"
    "elim-avail-extern,globaldce,function(lower-constant-intrinsics)";

// A value that only a path which cannot be taken would use looks live, and makes rounds of a loop differ. Threading
// jumps removes most such paths. Nothing is computed early, where it could be from a value that is not initialised.
constexpr llvm::StringRef kPruneDeadValues =
    "function(simplifycfg<no-speculate-blocks>,jump-threading,instsimplify,adce)";

void for_each_body(llvm::Module& module, void (*step)(llvm::Function&)) {
  for (llvm::Function& function : module) {
    if (!function.isDeclaration() && !function.hasFnAttribute(llvm::Attribute::Naked)) step(function);
  }
}

// The quick instruction selector, and no merging of calls: each keeps a return address of its own.
void leave_as_it_is(llvm::Function& function) {
  for (const auto kind : {llvm::Attribute::AlwaysInline, llvm::Attribute::OptimizeForSize, llvm::Attribute::MinSize}) {
    function.removeFnAttr(kind);
  }
  function.addFnAttr(llvm::Attribute::NoInline);
  function.addFnAttr(llvm::Attribute::OptimizeNone);
}

void add_instrumented_mark(llvm::Module& module) {
  llvm::Constant* text = llvm::ConstantDataArray::getString(module.getContext(), kInstrumentedMark);
  llvm::appendToUsed(module, {new llvm::GlobalVariable(module, text->getType(), true, llvm::GlobalValue::PrivateLinkage,
                                                       text, "fencepost.mark")});
}

// Decides which of LLVM's passes may run. When we are done, none of Clang's own optimizations does.
enum class Stage : std::uint8_t { kBeforeMarkers, kWithMarkers, kDone };

class Instrument : public llvm::PassInfoMixin<Instrument> {
 public:
  explicit Instrument(llvm::PassBuilder& builder) : builder_(builder) {}

  static bool isRequired() { return true; }

  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) {
    const auto run_passes = [&](llvm::StringRef pipeline) {
      analyses.invalidate(module, llvm::PreservedAnalyses::none());
      llvm::ModulePassManager passes;
      if (llvm::Error error = builder_.parsePassPipeline(passes, pipeline)) llvm::report_fatal_error(std::move(error));
      passes.run(module, analyses);
    };
    // Splitting coroutines would end by simplifying branches, which may hoist a load out of one.
    const auto stage = std::make_shared<Stage>(Stage::kBeforeMarkers);
    builder_.getPassInstrumentationCallbacks()->registerShouldRunOptionalPassCallback(
        [stage](llvm::StringRef pass, const llvm::Any& /*unit*/) {
          return *stage == Stage::kBeforeMarkers ? pass != "SimplifyCFGPass" : *stage == Stage::kWithMarkers;
        });
    for_each_body(module, summarize_library);
    for_each_body(module, redirect_library_calls);
    for_each_body(module, compute_extremes);
    for_each_body(module, expose_fills);
    for_each_body(module, zero_initial_padding);
    hide_own_allocator(module);
    for (llvm::Function& function : module) withdraw_promises(function);
    run_passes(kSplitCoroutines);
    if (records_coverage) for_each_body(module, announce_lines);
    for_each_body(module, flag_unmodelled);
    flag_file_scope_assembly(module);
    for_each_body(module, announce_exposures);
    for_each_body(module, replace_atomics);
    for_each_body(module, mark_accesses);
    for_each_body(module, note_member_arrays);
    for_each_body(module, guard_variables_ends);
    *stage = Stage::kWithMarkers;
    run_passes(kInlineAndPromote);
    for_each_body(module, drop_guards_of_ends);
    for_each_body(module, announce_accesses);
    run_passes(kPruneDeadValues);
    for_each_body(module, mark_unused_results);
    for_each_body(module, simplify_for_marks);
    for_each_body(module, carry_marks);
    for_each_body(module, bypass_interceptors);
    for_each_body(module, add_gaps_to_variables);
    add_gaps_to_globals(module);
    for_each_body(module, announce_comparisons);
    for_each_body(module, define_the_undefined);
    record_frames(module);
    for_each_body(module, leave_as_it_is);
    add_instrumented_mark(module);
    *stage = Stage::kDone;
    return llvm::PreservedAnalyses::none();
  }

 private:
  llvm::PassBuilder& builder_;
};

}  // namespace
}  // namespace fencepost::checker

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "fencepost", "", [](llvm::PassBuilder& builder) {
            builder.registerPipelineStartEPCallback([&](llvm::ModulePassManager& passes, llvm::OptimizationLevel) {
              passes.addPass(fencepost::checker::Instrument(builder));
            });
          }};
}
