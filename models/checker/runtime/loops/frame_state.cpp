#include "models/checker/runtime/loops/frame_state.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace fencepost::checker {
namespace {

Range bytes_of(const FrameRecord& record, const FramePart& part) {
  const Address slot = address_of(&record) + part.slot;
  if (part.kind == FramePart::Kind::kValues) return {slot, slot + part.size};
  const Address pointer = *pointer_to<Address>(slot);
  return part.kind == FramePart::Kind::kDynamicArea ? Range{record.stack_pointer, pointer}
                                                    : Range{pointer, pointer + part.size};
}

}  // namespace

// An exception that unseen code catches leaves a link to a frame that is gone, so no link is taken on trust.
const FrameRecord* FrameState::record_at(FrameLink link, Address lowest) const {
  const Address address = link % kFrameLinkTick;
  if (address < lowest || address + sizeof(FrameRecord) > live_.end) return nullptr;
  const auto* record = pointer_to<FrameRecord>(address);
  const bool is_sound =
      image_.contains(address_of(record->call)) && Range{lowest, address + 1}.contains(record->stack_pointer);
  return is_sound ? record : nullptr;
}

// Calls `body` with each record, innermost first. Returns whether the chain is whole and `body` held throughout.
template <class Body>
bool FrameState::all_records(Body body) const {
  const FrameRecord* record = record_at(caller_.frame, live_.begin);
  if (record == nullptr || record->stack_pointer != caller_.stack_pointer) return false;
  while (record != nullptr && body(*record)) {
    if (record->caller % kFrameLinkTick == 0) return true;
    record = record_at(record->caller, address_of(record + 1));
  }
  return false;
}

std::uint64_t FrameState::fingerprint() const {
  std::uint64_t hash = 0;
  const auto mix = [&](std::uint64_t word) { hash = std::rotl(hash, 7) * 0x9e3779b97f4a7c15U + word; };
  all_records([&](const FrameRecord& record) {
    mix(address_of(record.call));
    for (const FramePart& part : record.call->parts()) {
      if (part.kind != FramePart::Kind::kValues) break;  // The values come first.
      const Range bytes = bytes_of(record, part);
      // A slot is a whole number of words, and what a value leaves of the last one is undefined.
      for (Address word = bytes.begin; word < bytes.end; word += 8) {
        mix(*pointer_to<std::uint64_t>(word) << 8 * (8 - std::min<Address>(bytes.end - word, 8)));
      }
    }
    return true;
  });
  return hash;
}

bool FrameState::is_as_in(std::span<const std::byte> old_stack) const {
  const auto is_unchanged = [&](Range bytes) {
    if (bytes.begin < live_.begin || bytes.end > live_.end || bytes.begin > bytes.end) return false;
    const std::byte* const now = pointer_to(bytes.begin);
    const std::span old = old_stack.last(live_.end - bytes.begin).first(bytes.size());
    if (std::memcmp(now, old.data(), old.size()) == 0) return true;
    for (std::size_t at = 0; at < old.size(); ++at) {
      if (now[at] != old[at] && !is_dead({bytes.begin + at, bytes.begin + at + 1})) return false;
    }
    return true;
  };
  return all_records([&](const FrameRecord& record) {
    return is_unchanged({address_of(&record), address_of(&record + 1)}) &&
           std::ranges::all_of(record.call->parts(), [&](const FramePart& part) {
             return part.kind == FramePart::Kind::kOverwritten || is_unchanged(bytes_of(record, part));
           });
  });
}

bool FrameState::for_each_live_part(const std::function<void(Range)>& visit) const {
  return all_records([&](const FrameRecord& record) {
    for (const FramePart& part : record.call->parts()) {
      if (part.kind != FramePart::Kind::kOverwritten) visit(bytes_of(record, part));
    }
    return true;
  });
}

bool FrameState::is_dead(Range bytes) const {
  const FrameRecord* record = record_at(caller_.frame, live_.begin);
  return record != nullptr && std::ranges::any_of(record->call->parts(), [&](const FramePart& part) {
           if (part.kind != FramePart::Kind::kOverwritten) return false;
           const Range dead = bytes_of(*record, part);
           return dead.contains(bytes.begin) && bytes.end <= dead.end;
         });
}

}  // namespace fencepost::checker
