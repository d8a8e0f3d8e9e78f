#include "models/checker/runtime/library/imports.hpp"

#include <cxxabi.h>
#include <dlfcn.h>
#include <sys/single_threaded.h>

#include <algorithm>
#include <string>

#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/library/known_imports.hpp"
#include "models/checker/runtime/process/modules.hpp"
#include "models/checker/runtime/process/system.hpp"

namespace fencepost::checker {

namespace {

struct LibraryCall {
  std::string_view name;
  Address target;
  ImportEffect effect;
  ImportEffect second_effect;
  std::size_t second_size;
};

std::vector<LibraryCall> library_calls;
std::size_t event_stubs_used = 0;
std::vector<Range> standard_streams;

Address event_stub(Address target) {
  const auto used = std::span(fencepost_event_targets).first(event_stubs_used);
  const auto index = static_cast<std::size_t>(std::ranges::find(used, target) - used.begin());
  require(index < kEventStubs, "fencepost: too many intercepted functions");
  fencepost_event_targets[index] = target;
  event_stubs_used = std::max(event_stubs_used, index + 1);
  return reinterpret_cast<Address>(&fencepost_event_stubs) + index * kEventStubSize;
}

Address library_stub(const Module::Link& link, ImportEffect effect) {
  const auto known = std::ranges::find(library_calls, link.name, &LibraryCall::name);
  const auto index = static_cast<std::size_t>(known - library_calls.begin());
  require(index < kLibraryStubs, "fencepost: too many imported functions");
  const std::size_t second_size =
      link.name.find("__cxx1112basic_stringI") != std::string_view::npos ? sizeof(std::string) : 1;
  if (known == library_calls.end())
    library_calls.push_back({link.name, *link.slot, effect, effect_on_second_argument(link.name), second_size});
  return reinterpret_cast<Address>(&fencepost_library_stubs) + index * kLibraryStubSize;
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

void set_up_standard_streams() {
  if (auto* const construct = reinterpret_cast<void (*)(void*)>(dlsym(RTLD_DEFAULT, "_ZNSt8ios_base4InitC1Ev"))) {
    char object = 0;
    construct(&object);
  }
  for (const char* name :
       {"_ZSt4cout", "_ZSt4cerr", "_ZSt4clog", "_ZNSt3__14coutE", "_ZNSt3__14cerrE", "_ZNSt3__14clogE"}) {
    void* const stream = dlsym(RTLD_DEFAULT, name);
    Dl_info module{};
    void* symbol = nullptr;
    if (stream == nullptr || dladdr1(stream, &module, &symbol, RTLD_DL_SYMENT) == 0) continue;
    standard_streams.push_back({address_of(stream), address_of(stream) + static_cast<Elf64_Sym*>(symbol)->st_size});
  }
}

bool is_standard_stream(Address object) {
  return std::ranges::any_of(standard_streams, [&](Range stream) { return stream.contains(object); });
}

// Where the object's size is not known, its first byte stands for it.
void access_object(Address object, ImportEffect effect, std::size_t size = 1) {
  if (effect == ImportEffect::kContained || is_standard_stream(object)) return;
  if (effect == ImportEffect::kReadsObject) return context::read(pointer_to(object), size);
  if (context::outlives_execution(pointer_to(object))) {
    context::unmodelled("a change to a library's object that was made before the check began");
  }
  context::write(pointer_to(object), size);
}

}  // namespace

Address fencepost_before_library_call(unsigned index, Address first_argument, Address second_argument) {
  const LibraryCall& call = library_calls[index];
  context::note_side_effect();
  if (call.effect == ImportEffect::kUnknown) {
    const char* demangled = call.name.starts_with("_Z")
                                ? abi::__cxa_demangle(std::string(call.name).c_str(), nullptr, nullptr, nullptr)
                                : nullptr;
    context::unmodelled("a call of " + std::string(demangled != nullptr ? demangled : call.name));
  }
  access_object(first_argument, call.effect);
  access_object(second_argument, call.second_effect, call.second_size);
  return call.target;
}

void divert_imports() {
  set_up_standard_streams();
  // Otherwise shared_ptr and others skip their atomics.
  __libc_single_threaded = 0;

  Interceptors table;
  for (const auto add :
       {add_access_hooks, add_allocation, add_atomics, add_clocks, add_containers, add_exceptions, add_exits, add_locks,
        add_once, add_output, add_semaphores, add_strings, add_threads, add_waits}) {
    add(table);
  }
  bypass_the_executable();
  for (const Module& module : program_modules()) {
    unprotect_links(module);
    for (const Module::Link& link : module.links) {
      const Address target = diverted(table, link, &module == &executable());
      if (target != *link.slot) *link.slot = target;
    }
  }
}

}  // namespace fencepost::checker
