#include "models/checker/runtime/library/imports.hpp"

#include <sys/single_threaded.h>

#include <algorithm>

#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/library/streams.hpp"
#include "models/checker/runtime/library/unseen_calls.hpp"
#include "models/checker/runtime/marks/calls.hpp"
#include "models/checker/runtime/process/modules.hpp"
#include "models/checker/runtime/process/system.hpp"

namespace fencepost::checker {

namespace {

std::size_t event_stubs_used = 0;

Address event_stub(Address target) {
  const auto used = std::span(fencepost_event_targets).first(event_stubs_used);
  const auto index = static_cast<std::size_t>(std::ranges::find(used, target) - used.begin());
  require(index < kEventStubs, "fencepost: too many intercepted functions");
  fencepost_event_targets[index] = target;
  event_stubs_used = std::max(event_stubs_used, index + 1);
  return reinterpret_cast<Address>(&fencepost_event_stubs) + index * kEventStubSize;
}

// Where a link must lead.
Address diverted(const Interceptors& table, const Module::Link& link, bool in_executable) {
  if (const auto found = table.entries.find(link.name); found != table.entries.end()) {
    return found->second.is_event ? event_stub(found->second.function) : found->second.function;
  }
  if (!link.imported) return *link.slot;
  if (!in_executable) return reaches_outside(link.name) ? library_stub(link, ImportEffect::kUnknown) : *link.slot;
  if (link.name.starts_with("__fencepost_")) return *link.slot;
  const ImportEffect effect = effect_of_import(link.name);
  return effect == ImportEffect::kPure ? *link.slot : library_stub(link, effect);
}

MarkedArguments marked_arguments_of(const Interceptors& table, std::string_view name) {
  if (const auto found = table.entries.find(name); found != table.entries.end())
    return found->second.takes_marks ? MarkedArguments::kTaken : MarkedArguments::kRefused;
  if (stream_argument_of(name) == StreamArgument::kFirst) return MarkedArguments::kTaken;
  // A quotient with its remainder, and a product of complex numbers, would need two marks.
  const bool has_one_result = !name.ends_with("ldiv") && !name.starts_with("__mul");
  return effect_of_import(name) == ImportEffect::kPure && has_one_result ? MarkedArguments::kComputed
                                                                         : MarkedArguments::kRefused;
}

void unprotect_links(const Module& module) {
  const Address first_page = module.relocated.begin & ~(static_cast<Address>(getpagesize()) - 1);
  require(mprotect(pointer_to(first_page), module.relocated.end - first_page, PROT_READ | PROT_WRITE) == 0,
          "fencepost: mprotect");
}

// If the executable takes the address of a library function, its own stub becomes that function's address for every
// module. The runtime and the C library must not follow it to the interceptor.
void bypass_the_executable() {
  const Module& executable = checker::executable();
  for (const Module& module : other_modules()) {
    for (const Module::Link& link : module.links) {
      if (!executable.code.contains(*link.slot)) continue;
      const auto real = std::ranges::find_if(executable.links, [&](const Module::Link& own) {
        return own.imported && own.name == link.name && !executable.code.contains(*own.slot);
      });
      if (real == executable.links.end()) continue;
      unprotect_links(module);
      *link.slot = *real->slot;
    }
  }
}

}  // namespace

void divert_imports() {
  set_up_standard_streams();
  // Otherwise shared_ptr and others skip their atomics.
  __libc_single_threaded = 0;

  Interceptors table;
  for (const auto add :
       {add_access_hooks, add_allocation, add_atomics, add_barriers, add_clocks,       add_conditions,   add_containers,
        add_exceptions,   add_exits,      add_futexes, add_locks,    add_mark_hooks,   add_marked_calls, add_once,
        add_output,       add_semaphores, add_strings, add_threads,  add_unseen_calls, add_waits}) {
    add(table);
  }
  bypass_the_executable();
  for (const Module& module : program_modules()) {
    unprotect_links(module);
    for (const Module::Link& link : module.links) {
      const Address target = diverted(table, link, &module == &executable());
      if (target != *link.slot) *link.slot = target;
      if (&module == &executable()) describe_import(target, link.name, marked_arguments_of(table, link.name));
    }
  }
}

}  // namespace fencepost::checker
