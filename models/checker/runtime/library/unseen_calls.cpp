#include "models/checker/runtime/library/unseen_calls.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <string>
#include <unordered_map>

#include "models/checker/runtime/library/interceptors.hpp"
#include "models/checker/runtime/library/streams.hpp"
#include "models/checker/runtime/marks/calls.hpp"
#include "models/checker/runtime/process/system.hpp"

namespace fencepost::checker {
namespace {

struct LibraryCall {
  LibraryCall(std::string_view its_name, Address its_target, ImportEffect its_effect)
      : name(its_name),
        target(its_target),
        effect(its_effect),
        second_effect(effect_on_second_argument(name)),
        second_size(name.find("__cxx1112basic_stringI") != std::string_view::npos ? sizeof(std::string) : 1),
        stream(stream_argument_of(name)) {}

  std::string_view name;
  Address target;
  ImportEffect effect;
  ImportEffect second_effect;
  std::size_t second_size;
  StreamArgument stream;
};

std::vector<LibraryCall> library_calls;

// Where the object's size is not known, its first byte stands for it.
void access_object(Address object, ImportEffect effect, std::size_t size = 1) {
  if (effect == ImportEffect::kContained || object == 0 || is_synchronised_stream(object)) return;
  if (effect == ImportEffect::kReadsObject) return context::read(pointer_to(object), size);
  if (context::outlives_execution(pointer_to(object))) {
    context::unmodelled("a change to a library's object that was made before the check began");
  }
  context::write(pointer_to(object), size);
}

// A function that the library does not export, or that is not listed, is a virtual member. It works on its object.
ImportEffect effect_of_code_at(Address target) {
  Dl_info found{};
  const bool is_named = dladdr(pointer_to(target), &found) != 0 && address_of(found.dli_saddr) == target;
  const std::string_view name = is_named ? found.dli_sname : "";
  if (const ImportEffect effect = effect_of_import(name); effect != ImportEffect::kUnknown) return effect;
  return name.starts_with("_ZNK") ? ImportEffect::kReadsObject : ImportEffect::kWritesObject;
}

// A table of the library's leads into it by no link of the program's. The library's own static objects, such as
// new_delete_resource() and the error categories, keep no state.
void on_indirect_call(Address target, Address object) {
  if (!is_in_cxx_library(target) || is_in_cxx_library(object)) return;
  static std::unordered_map<Address, ImportEffect> effects;
  const auto [known, is_new] = effects.try_emplace(target);
  if (is_new) known->second = effect_of_code_at(target);
  if (known->second == ImportEffect::kPure) return;
  context::note_side_effect();
  access_object(object, known->second);
}

}  // namespace

Address library_stub(const Module::Link& link, ImportEffect effect) {
  const auto known = std::ranges::find(library_calls, link.name, &LibraryCall::name);
  const auto index = static_cast<std::size_t>(known - library_calls.begin());
  require(index < kLibraryStubs, "fencepost: too many imported functions");
  if (known == library_calls.end()) library_calls.emplace_back(link.name, *link.slot, effect);
  return reinterpret_cast<Address>(&fencepost_library_stubs) + index * kLibraryStubSize;
}

Address fencepost_before_library_call(unsigned index, Address first_argument, Address second_argument) {
  const LibraryCall& call = library_calls[index];
  context::note_side_effect();
  if (call.effect == ImportEffect::kUnknown) context::unmodelled("a call of " + demangled(call.name));
  if (call.stream == StreamArgument::kFirst && take_all_arguments() && !is_standard_stream(first_argument))
    refuse_varying_argument(call.name);
  if (call.name.starts_with("pthread_") && !call.name.ends_with("_init") && first_argument != 0)
    require_initialised_bytes(pointer_to(first_argument), sizeof(int), "an attribute");
  const bool is_on_range = call.name.find("_chars") != std::string_view::npos;  // to_chars and from_chars.
  access_object(first_argument, call.effect, is_on_range ? second_argument - first_argument : 1);
  access_object(second_argument, call.second_effect, call.second_size);
  if (call.stream != StreamArgument::kNone)
    access_stream(call.stream == StreamArgument::kFirst ? first_argument : second_argument, call.effect);
  return call.target;
}

void add_unseen_calls(Interceptors& table) { table.plain({"__fencepost_indirect_call"}, on_indirect_call); }

}  // namespace fencepost::checker
