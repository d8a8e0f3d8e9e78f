// Turns the markers of plain accesses that are left after inlining into calls, and volatile accesses too.
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>

#include <bit>

#include "models/checker/instrument/hook_calls.hpp"
#include "models/checker/instrument/markers.hpp"
#include "models/checker/instrument/steps.hpp"

namespace fencepost::checker {
namespace {

bool is_within(const llvm::AllocaInst& local, llvm::Instruction& marker) {
  const llvm::DataLayout& layout = local.getModule()->getDataLayout();
  const llvm::Use* const operands = operands_of(marker);
  if (operands == nullptr) return false;
  const auto* size = llvm::dyn_cast<llvm::ConstantInt>(operands[kDetail]);
  const std::optional<std::int64_t> offset = operands[kAddress]->getPointerOffsetFrom(&local, layout);
  const std::optional<llvm::TypeSize> room = local.getAllocationSize(layout);
  return size != nullptr && offset && room && *offset >= 0 &&
         size->getLimitedValue(INT64_MAX) + static_cast<std::uint64_t>(*offset) <= room->getKnownMinValue();
}

// SROA keeps a variable that it has split, for its markers' sake, if it could not promote every part. No other
// thread can reach the parts, so only their writes need markers.
void drop_if_only_marked(llvm::AllocaInst& local) {
  llvm::SmallSetVector<llvm::Instruction*, 8> uses;
  uses.insert(&local);
  for (std::size_t index = 0; index < uses.size(); ++index) {
    auto* const step = llvm::dyn_cast<llvm::GetElementPtrInst>(uses[index]);
    const bool is_address = index == 0 || (step != nullptr && step->hasAllConstantIndices());
    // An access outside the variable is one that SROA has deleted, and only its marker can still show it.
    if (is_marker(uses[index]) ? !is_within(local, *uses[index]) : !is_address && !uses[index]->isLifetimeStartOrEnd())
      return;
    for (llvm::User* user : uses[index]->users()) uses.insert(llvm::cast<llvm::Instruction>(user));
  }
  for (llvm::Instruction* use : llvm::reverse(uses)) use->eraseFromParent();
}

// Whether `next` goes on where `first` ends, for the same expression of the source. It is then made part of `first`.
bool try_to_join(llvm::Instruction& first, llvm::Instruction& next) {
  if (first.hasMetadata(kVptrKind) || next.hasMetadata(kVptrKind) || first.getDebugLoc() != next.getDebugLoc() ||
      first.hasMetadata(kWriteKind) != next.hasMetadata(kWriteKind)) {
    return false;
  }
  llvm::Use* const earlier = operands_of(first);
  llvm::Use* const later = operands_of(next);
  const auto* size = llvm::dyn_cast<llvm::ConstantInt>(earlier[kDetail]);
  const auto* more = llvm::dyn_cast<llvm::ConstantInt>(later[kDetail]);
  const std::optional<std::int64_t> distance =
      later[kAddress]->getPointerOffsetFrom(earlier[kAddress], first.getModule()->getDataLayout());
  if (size == nullptr || more == nullptr || distance != size->getSExtValue()) return false;
  earlier[kDetail] = llvm::ConstantInt::get(size->getType(), size->getZExtValue() + more->getZExtValue());
  return true;
}

// Clang fills a new variable field by field, and its padding byte by byte. One call can announce all of that.
void drop_spare_markers(llvm::BasicBlock& block) {
  llvm::Instruction* last = nullptr;
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(block)) {
    if (!is_marker(&instruction)) {
      if (llvm::isa<llvm::CallBase>(instruction) || instruction.isVolatile()) last = nullptr;
    } else if (operands_of(instruction) == nullptr || (last != nullptr && try_to_join(*last, instruction))) {
      instruction.eraseFromParent();
    } else {
      last = &instruction;
    }
  }
}

// For a marker, a volatile access or the hook of an atomic one.
std::optional<BoundedAccess> access_made_by(llvm::Instruction& instruction) {
  Builder builder(&instruction);
  if (is_marker(&instruction)) {
    if (instruction.hasMetadata(kVptrKind)) return std::nullopt;
    return BoundedAccess{&instruction, operands_of(instruction)[kAddress], operands_of(instruction)[kDetail]};
  }
  if (could_be_atomic(instruction)) {
    const std::uint64_t size = layout_of(builder).getTypeStoreSize(llvm::getLoadStoreType(&instruction));
    return BoundedAccess{&instruction, llvm::getLoadStorePointerOperand(&instruction), builder.getInt64(size)};
  }
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call == nullptr || !hook_suspends(*call) || call->arg_size() < 2) return std::nullopt;
  if (!call->getCalledFunction()->getName().starts_with("__fencepost_atomic_")) return std::nullopt;
  // The low byte of an AtomicForm is the size, and atomic_wait has the size itself in its place.
  return BoundedAccess{&instruction, call->getArgOperand(0), builder.CreateAnd(call->getArgOperand(1), UINT8_MAX)};
}

class Announcer {
 public:
  void visit(llvm::BasicBlock& block) {
    announced_.clear();
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(block)) {
      if (is_marker(&instruction)) {
        announce(llvm::cast<llvm::CallInst>(instruction));
        instruction.eraseFromParent();
      } else if (could_be_atomic(instruction)) {
        replace_volatile(instruction);
        announced_.clear();
      } else if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction); call != nullptr && !is_silent(*call)) {
        if (call->isIndirectCall()) announce_indirect(*call);
        announced_.clear();
      }
    }
  }

 private:
  void announce(llvm::CallInst& marker) {
    llvm::Value* address = operands_of(marker)[kAddress];
    llvm::Value* detail = operands_of(marker)[kDetail];
    const bool writes = marker.hasMetadata(kWriteKind);
    const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(address));
    if (!writes && global != nullptr && global->isConstant()) return;

    Builder builder(&marker);
    const auto call = [&](const llvm::Twine& name, llvm::ArrayRef<llvm::Value*> arguments) {
      call_hook(builder, name, Suspends::kNo, builder.getVoidTy(), arguments);
    };
    if (marker.hasMetadata(kVptrKind)) return call("write_vptr", {address, detail});
    // Sound because no call lies between the two: whatever could race with the repeat races with the original.
    // A write is announced each time, since the one before may have left the bytes uninitialised.
    if (!announced_.insert({address, detail}).second && !writes) return;
    const llvm::StringRef name = writes ? "write" : "read";
    const auto* size = llvm::dyn_cast<llvm::ConstantInt>(detail);
    if (size != nullptr && std::has_single_bit(size->getZExtValue()) && size->getZExtValue() <= 8) {
      call(name + llvm::Twine(size->getZExtValue()), {address});
    } else {
      call(name, {address, detail});
    }
  }

  static bool is_silent(const llvm::CallBase& call) {
    return llvm::isa<llvm::IntrinsicInst>(call) && !call.isLifetimeStartOrEnd();
  }

  static void announce_indirect(llvm::CallBase& call) {
    Builder builder(&call);
    const bool has_object = !call.arg_empty() && call.getArgOperand(0)->getType() == builder.getPtrTy();
    call_hook(builder, "indirect_call", Suspends::kNo, builder.getVoidTy(),
              {call.getCalledOperand(),
               has_object ? call.getArgOperand(0) : llvm::ConstantPointerNull::get(builder.getPtrTy())});
  }

  // Whether it is plain or atomic is the search's choice, so the runtime makes the access.
  static void replace_volatile(llvm::Instruction& access) {
    Builder builder(&access);
    llvm::Type* type = llvm::getLoadStoreType(&access);
    llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
    const AtomicForm form{.size = static_cast<std::uint8_t>(layout_of(builder).getTypeStoreSize(type))};
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&access)) {
      call_access_hook(builder, "volatile_store", builder.getVoidTy(), address, form, {store->getValueOperand()});
    } else {
      access.replaceAllUsesWith(call_access_hook(builder, "volatile_load", type, address, form));
    }
    access.eraseFromParent();
  }

  // Since the last call: the address and the size.
  llvm::DenseSet<std::pair<const llvm::Value*, const llvm::Value*>> announced_;
};

// The code generator would call memcpy or memset, whose interceptor would check all the bytes again. Only a copy of a
// few aligned words is sure to be made in line on both machines.
void bypass_interceptor(llvm::MemIntrinsic& range) {
  const auto* size = llvm::dyn_cast<llvm::ConstantInt>(range.getLength());
  if (const auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(&range); copy != nullptr && size != nullptr) {
    const llvm::Align word =
        std::min({copy->getDestAlign().valueOrOne(), copy->getSourceAlign().valueOrOne(), llvm::Align(8)});
    if (size->getZExtValue() <= 4 * word.value()) return;
  }
  if (uses_another_address_space(range)) return;
  Builder builder(&range);
  const bool fills = llvm::isa<llvm::MemSetInst>(range);
  llvm::Value* source = range.getArgOperand(1);
  call_hook(builder, fills ? "fill" : "copy", Suspends::kNo, builder.getVoidTy(),
            {range.getRawDest(), fills ? builder.CreateZExt(source, builder.getInt32Ty()) : source,
             builder.CreateZExt(range.getLength(), builder.getInt64Ty())});
  range.eraseFromParent();
}

}  // namespace

void bypass_interceptors(llvm::Function& function) {
  for (llvm::Instruction* instruction : instructions_of(function)) {
    if (auto* range = llvm::dyn_cast<llvm::MemIntrinsic>(instruction)) bypass_interceptor(*range);
  }
}

void announce_accesses(llvm::Function& function) {
  Announcer announcer;
  std::vector<llvm::Instruction*> locals = instructions_of(function);
  std::erase_if(locals, [](const llvm::Instruction* each) { return !llvm::isa<llvm::AllocaInst>(each); });
  for (llvm::Instruction* local : locals) drop_if_only_marked(*llvm::cast<llvm::AllocaInst>(local));
  mark_stores_to_parts(function);
  for (llvm::BasicBlock& block : function) drop_spare_markers(block);
  for (llvm::Instruction* instruction : instructions_of(function)) {
    if (const std::optional<BoundedAccess> access = access_made_by(*instruction)) check_bounds(*access);
  }
  for (llvm::BasicBlock& block : function) announcer.visit(block);
  announce_variables(function);
  // Two copies of a call would be two places to the search, and a loop would need a round more to come back to one.
  for (llvm::Instruction* instruction : instructions_of(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(instruction);
    if (call == nullptr || llvm::isa<llvm::IntrinsicInst>(call)) continue;
    call->setCannotMerge();
    if (hook_suspends(*call) != Suspends::kNo) call->setCannotDuplicate();
  }
}

}  // namespace fencepost::checker
