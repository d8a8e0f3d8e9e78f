// Class loaders, their methods and method ids, and the unloading of all three.
#pragma once

#include <algorithm>
#include <cstddef>
#include <list>
#include <mutex>
#include <vector>

#include <fencepost/buffers/on_stack_marking.hpp>
#include <fencepost/collector/step.hpp>
#include <fencepost/method_ids/loader_ids.hpp>

#include "models/oracles/reference_heap/barriers.hpp"
#include "models/oracles/reference_heap/handle.hpp"

namespace reference_heap {

using fencepost::MethodId;

struct Loader;

// One version of a method.
struct Method : fencepost::OnStackMark {
  Method(Loader& owner, unsigned number) : loader(owner), version(number) {}

  Loader& loader;
  const unsigned version;
  MethodId id = MethodId::kNone;  // Once the method is obsolete, this may name its successor.
  bool obsolete = false;
};

inline constexpr fencepost::MethodIdSizes kIdSizes{.largest_block = 128, .segment = 1024, .segments = 1024};
using IdTable = fencepost::MethodIdTable<Method, kIdSizes>;

// A loader lives as long as its holder, an ordinary object that it refers to weakly.
struct Loader {
  Loader(IdTable& table, Object* object) : holder(object), ids(table) {}

  Slot holder;
  std::list<Method> methods;
  std::vector<Method*> code;  // Compiled code. That of an obsolete method is unloading, until sweep_code() reads it.
  fencepost::LoaderIds<Method, kIdSizes> ids;
};

// A method is freed only in a pause, so a mutator may use one until its next safepoint. Other readers pin it.
class Classes {
 public:
  // Null if the id is dead. It takes no lock.
  Method* resolve(MethodId id) const { return table_.resolve(id); }
  IdTable::Pinned pin(MethodId id) const { return table_.pin(id); }

  std::vector<MethodId> define(Object* holder, std::size_t methods) {
    std::list<Loader> made;
    Loader& loader = made.emplace_back(table_, holder);
    std::vector<MethodId> ids;
    auto reservation = loader.ids.ensure(methods);
    while (ids.size() < methods) {
      Method& method = loader.methods.emplace_back(loader, 0);
      ids.push_back(method.id = reservation.add(&method));
    }
    const std::lock_guard lock(mutex_);
    loaders_.splice(loaders_.end(), made);
    return ids;
  }

  // Moves the id to a new version. False if the id is dead, or names an old version.
  bool redefine(MethodId id) {
    const std::lock_guard lock(mutex_);
    Method* const old = resolve(id);
    if (old == nullptr || old->obsolete) return false;
    Method& next = old->loader.methods.emplace_back(old->loader, old->version + 1);
    next.id = id;
    table_.replace(id, &next);
    old->obsolete = true;
    return true;
  }

  // An id for exactly this version, as a stack trace hands out.
  MethodId id_of(Method& method) {
    const std::lock_guard lock(mutex_);
    if (resolve(method.id) != &method) method.id = method.loader.ids.add(&method);
    return method.id;
  }

  void compile(MethodId id) {
    const std::lock_guard lock(mutex_);
    Method* const method = resolve(id);
    if (method != nullptr && std::ranges::count(method->loader.code, method) == 0)
      method->loader.code.push_back(method);
  }

  // Runs beside the mutators.
  void sweep_code() {
    const std::lock_guard lock(mutex_);
    for (Loader& loader : loaders_) std::erase_if(loader.code, [](Method* method) { return method->obsolete; });
  }

  // The rest is for pauses.

  void for_each_holder(auto visit) {
    for (Loader& loader : loaders_) visit(loader.holder);
  }

  // Frees the loaders whose holders are not marked, then the old versions that no stack runs and no code refers to.
  void unload(fencepost::Step& step, const fencepost::AtSafepoint& at_safepoint, Space& space, Barriers& barriers,
              const std::vector<const Handle*>& stacks) {
    loaders_.remove_if([&](Loader& loader) {
      if (space.is_marked(barriers.update(loader.holder))) return false;
      loader.ids.clear();
      table_.await_pins();
      return true;
    });
    std::vector<Loader*> redefined;
    for (Loader& loader : loaders_) {
      if (std::ranges::any_of(loader.methods, &Method::obsolete)) redefined.push_back(&loader);
    }
    if (redefined.empty()) return;

    using OnStack = fencepost::OnStackMarking<Method>;
    const auto walk_stack = [&](std::size_t thread, OnStack::Marker& marker) {
      stacks[thread]->for_each_other([&](const Handle& frame) {
        if (frame.method() != nullptr) marker.mark(*frame.method());
      });
    };
    const auto walk_code = [&](std::size_t loader, OnStack::Marker& marker) {
      for (Method* method : redefined[loader]->code) marker.mark(*method);
    };
    OnStack on_stack(at_safepoint, buffers_,
                     {.stacks = {stacks.size(), walk_stack}, .compiled_code = {redefined.size(), walk_code}});
    step.run_workers(fencepost::Phase::kUnloadClasses, [&](fencepost::Worker&) { on_stack.work(); });
    for (Loader* loader : redefined) {
      loader->methods.remove_if([&](Method& method) {
        if (!method.obsolete || on_stack.in_use(method)) return false;
        loader->ids.purge(method.id, &method);
        table_.await_pins();
        return true;
      });
    }
  }

 private:
  IdTable table_;
  fencepost::FreeList<Method*> buffers_;
  std::mutex mutex_;  // Never held across a safepoint.
  std::list<Loader> loaders_;
};

}  // namespace reference_heap
