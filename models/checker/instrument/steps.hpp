// The steps of the pass, in the order in which plugin.cpp takes them.
#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace fencepost::checker {

/// As an attribute of a function, or as metadata of one load: its plain accesses are not to be announced. Likewise for
/// the comparison in a CAS, which the runtime has seen.
inline constexpr llvm::StringRef kUnannounced = "fencepost-unannounced";

/// As metadata: the instruction accesses a slot of marks, or skips the code for a value that has one.
inline constexpr llvm::StringRef kForMarks = "fencepost-marks";

/// Gives the standard library's waits bodies that follow the standard's wording. In summaries.cpp.
void summarize_library(llvm::Function& function);

/// Changes a few calls inside the standard library's timed waits and streams. In library_calls.cpp.
void redirect_library_calls(llvm::Function& function);

/// Puts one operation in place of std::min and std::max of integers and times. In extremes.cpp.
void compute_extremes(llvm::Function& function);

/// Keeps a program's own malloc from the modules that are not checked. In own_allocator.cpp.
void hide_own_allocator(llvm::Module& module);

/// Withdraws the promises that would let LLVM drop a call or a path that the source has. In promises.cpp.
void withdraw_promises(llvm::Function& function);

/// Lets the fill of each new variable be told from the program's own values. In uninitialised.cpp.
void expose_fills(llvm::Function& function);

/// A new variable is filled with a pattern. GCC leaves its padding zero, and so does this: otherwise a loop that loads
/// an atomic structure into a new variable in each round would fail its CAS for ever. In padding.cpp.
void zero_initial_padding(llvm::Function& function);

/// Puts a call before each line's code. In coverage.cpp.
void announce_lines(llvm::Function& function);

/// Makes reaching anything that the other steps do not understand inconclusive. In unmodelled.cpp.
void flag_unmodelled(llvm::Function& function);
void flag_file_scope_assembly(llvm::Module& module);
/// As an access relative to a segment register does. It is flagged, and otherwise left alone.
bool uses_another_address_space(const llvm::Instruction& instruction);

/// Before each cast of a pointer to a number, and each comparison of two addresses or ids. In identities.cpp.
void announce_exposures(llvm::Function& function);
void announce_comparisons(llvm::Function& function);

/// Replaces atomic instructions by calls. In atomics.cpp.
void replace_atomics(llvm::Function& function);

/// Puts a marker before each plain access, which inlining and the promotion of locals carry along. In markers.cpp.
void mark_accesses(llvm::Function& function);

/// Before and after locals are promoted. In dangling.cpp.
void guard_variables_ends(llvm::Function& function);
void drop_guards_of_ends(llvm::Function& function);

/// Notes which subscripts are of an array whose length is sure. In bounds.cpp.
void note_member_arrays(llvm::Function& function);

/// In gaps.cpp. The sizes of variables are no longer the source's after the last two.
bool ends_in_an_array(const llvm::Type* type);
void add_gaps_to_variables(llvm::Function& function);
void add_gaps_to_globals(llvm::Module& module);

/// Turns the markers into calls. In accesses.cpp.
void announce_accesses(llvm::Function& function);

/// The two parts of that step which are in files of their own: variables.cpp and bounds.cpp.
void announce_variables(llvm::Function& function);
struct BoundedAccess {
  llvm::Instruction* before;
  llvm::Value* address;
  llvm::Value* size;
};
void check_bounds(const BoundedAccess& access);
/// Of a local variable, a parameter that is passed in memory or a global. Null if it is none, or its size is not known.
llvm::Value* size_in_bytes(llvm::Value& variable, const llvm::DataLayout& layout);

/// Gives values the marks of abi/marks.hpp. In mark_operations.cpp and mark_uses.cpp.
void simplify_for_marks(llvm::Function& function);
void carry_marks(llvm::Function& function);

/// Makes copies and fills call the runtime, and not the interceptors of memcpy and memset. In accesses.cpp.
void bypass_interceptors(llvm::Function& function);

/// Spares the search a futex wake's count where nothing uses it. In library_calls.cpp.
void mark_unused_results(llvm::Function& function);

/// Makes what is undefined the same in every execution, and an unreachable place a trap. In promises.cpp.
void define_the_undefined(llvm::Function& function);

/// Makes each function keep the record of abi/frames.hpp. In frames.cpp.
void record_frames(llvm::Module& module);

}  // namespace fencepost::checker
