#include "models/checker/runtime/library/streams.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <vector>

#include "models/checker/runtime/library/thread_context.hpp"
#include "models/checker/runtime/process/modules.hpp"

namespace fencepost::checker {
namespace {

// Offsets that the libraries' ABIs fix.
struct StreamLayout {
  Address buffer;    // In basic_ios, the pointer to the streambuf.
  Address pointers;  // In that, the six pointers into its get and put areas.
};
constexpr StreamLayout kOfLibstdcxx{232, 8};
constexpr StreamLayout kOfLibcxx{40, 16};
// In basic_ios, after its table: the flags, precision and width, and then the state.
constexpr Range kFormat{8, 28};
constexpr Range kFormatAndState{8, 40};

StreamLayout stream_layout = kOfLibstdcxx;
std::vector<Range> standard_streams;

void access_part(Address object, Range part, bool writes) {
  (writes ? context::write : context::read)(pointer_to(object + part.begin), part.size());
}

}  // namespace

void set_up_standard_streams() {
  if (auto* const construct = reinterpret_cast<void (*)(void*)>(dlsym(RTLD_DEFAULT, "_ZNSt8ios_base4InitC1Ev"))) {
    char object = 0;
    construct(&object);
  }
  if (dlsym(RTLD_DEFAULT, "_ZNSt3__14coutE") != nullptr) stream_layout = kOfLibcxx;
  for (const char* name :
       {"_ZSt4cout", "_ZSt4cerr", "_ZSt4clog", "_ZNSt3__14coutE", "_ZNSt3__14cerrE", "_ZNSt3__14clogE"}) {
    void* const stream = dlsym(RTLD_DEFAULT, name);
    Dl_info module{};
    void* symbol = nullptr;
    if (stream == nullptr || dladdr1(stream, &module, &symbol, RTLD_DL_SYMENT) == 0) continue;
    standard_streams.push_back({address_of(stream), address_of(stream) + static_cast<Elf64_Sym*>(symbol)->st_size});
  }
}

bool is_standard_stream(Address address) {
  return std::ranges::any_of(standard_streams, [&](Range stream) { return stream.contains(address); });
}

bool is_synchronised_stream(Address address) {
  return !context::process_state().streams_are_unsynchronised && is_standard_stream(address);
}

void access_stream(Address stream, ImportEffect effect) {
  constexpr int kVirtualBaseEntry = -3;
  const bool writes = effect == ImportEffect::kWritesObject;
  const Address ios = stream + (*pointer_to<const Address*>(stream))[kVirtualBaseEntry];
  const bool is_synchronised = is_synchronised_stream(stream);
  access_part(ios, is_synchronised ? kFormat : kFormatAndState, writes && !is_synchronised);

  context::read(pointer_to(ios + stream_layout.buffer), sizeof(Address));
  const Address buffer = *pointer_to<Address>(ios + stream_layout.buffer);
  if (buffer == 0 || is_in_cxx_library(buffer)) return;  // The standard streams' own pass all on to the C library.
  // With no areas, the library only calls the buffer's virtual functions, which are the program's.
  const std::span pointers(pointer_to<Address>(buffer + stream_layout.pointers), 6);
  const bool has_areas = std::ranges::any_of(pointers, [](Address pointer) { return pointer != 0; });
  access_part(buffer, {0, stream_layout.pointers + pointers.size_bytes()}, writes && has_areas);
}

}  // namespace fencepost::checker
