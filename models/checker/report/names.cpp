#include "models/checker/report/names.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "models/checker/report/heap_types.hpp"
#include "models/checker/report/words.hpp"

namespace fencepost::checker {

Names::Names(DebugInfo& debug, std::vector<const Step*> steps) : debug_(debug), steps_(std::move(steps)) {
  threads_.emplace(0, 0);
  for (const Step* step : steps_) {
    if (step->operation == Operation::kSpawn) threads_.emplace(step->other, threads_.size());
    const Place& place = step->place;
    if (place.storage == Place::Storage::kHeap) blocks_.try_emplace(place.base, Block{&place, {}, ""});
    if (place.storage == Place::Storage::kStack || place.storage == Place::Storage::kThreadLocal) {
      frames_.emplace(place.base, &place);
    }
  }
  infer_heap_types();
}

// From the best evidence to the worst.
void Names::infer_heap_types() {
  const auto follow_pointers = [&] {
    for (bool learnt = true; learnt;) {
      learnt = false;
      for (const Step* step : steps_) learnt = learn_pointee(*step) || learnt;
    }
  };
  for (auto& [base, block] : blocks_) block.type = type_from_allocation(debug_, *block.place);
  follow_pointers();
  for (const Step* step : steps_) {
    Block* block = block_at(step->place.address);
    if (block == nullptr || block->type) continue;
    block->type = type_from_pointers(debug_.frames(step->stack), block->place->block_size);
  }
  follow_pointers();
}

/// A T* that holds the start of a block of the size of a T says what the block is.
bool Names::learn_pointee(const Step& step) {
  if (step.place.size != sizeof(std::uint64_t)) return false;
  for (const Value value : {step.read, step.written}) {
    const auto found = blocks_.find(static_cast<std::uint64_t>(value));
    if (found == blocks_.end() || found->second.type) continue;
    const Die type = type_of(step).pointee();
    if (type && type.size() == found->second.place->block_size) {
      found->second.type = type;
      return true;
    }
  }
  return false;
}

Names::Block* Names::block_at(std::uint64_t address) {
  const auto after = blocks_.upper_bound(address);
  if (after == blocks_.begin()) return nullptr;
  auto& [base, block] = *std::prev(after);
  return address == base || address - base < block.place->block_size ? &block : nullptr;
}

std::optional<Names::Object> Names::object(const Place& place) {
  if (Block* block = block_at(place.address)) return Object{block->place->base, block->type, "", block};
  const std::optional<Variable> variable = debug_.variable(place);
  if (!variable) return std::nullopt;
  std::string name(variable->die.name());
  if (place.storage == Place::Storage::kThreadLocal) name = fmt::format("{}'s {}", thread(place.thread), name);
  return Object{variable->address, variable->die.type(), name, nullptr};
}

std::optional<Names::Object> Names::object_at(std::uint64_t address) {
  Place place{};
  place.address = address;
  if (auto found = object(place)) return found;
  for (const auto& [base, known] : frames_) {
    place = *known;
    place.address = address;
    if (auto found = object(place)) return found;
  }
  return std::nullopt;
}

Part Names::part(const Object& object, std::uint64_t address, std::uint64_t size, Depth depth) {
  const std::uint64_t offset = address - object.address;
  const std::uint64_t element = object.type.size();
  const bool array = object.block != nullptr && element != 0 && object.block->place->block_size > element;
  if (!array) return find_part(object.type, offset, size, depth);
  const Part inner = find_part(object.type, offset % element, size, depth);
  return {fmt::format("[{}]{}", offset / element, inner.path), inner.type};
}

std::string Names::name(const Object& object, std::uint64_t address, std::uint64_t size, Depth depth) {
  Block* block = object.block;
  if (block != nullptr && block->label.empty()) {
    named_.push_back(block);
    block->label = fmt::format("{}#{}", type_name(block->type), named_.size());
  }
  const bool whole = block != nullptr && depth == Depth::kOutermost && address == object.address && size == 0;
  return (block != nullptr ? block->label : object.name) + (whole ? "" : part(object, address, size, depth).path);
}

Die Names::type_of(const Step& step) {
  const std::optional<Object> found = object(step.place);
  return found ? part(*found, step.place.address, step.place.size, Depth::kInnermost).type : Die();
}

std::string Names::thread(ThreadId thread) {
  const std::size_t number = threads_.emplace(thread, threads_.size()).first->second;
  return number == 0 ? "main" : fmt::format("thread {}", number);
}

std::string Names::place(const Step& step) {
  const Place& place = step.place;
  if (const std::optional<Object> found = object(place)) {
    if (step.operation == Operation::kFree) return name(*found, place.address, 0, Depth::kOutermost);
    return name(*found, place.address, is_access(step.operation) ? place.size : 0, Depth::kInnermost);
  }
  if (std::string symbol = debug_.symbol(place.address); !symbol.empty()) return symbol;
  if (place.storage == Place::Storage::kStack) {
    return fmt::format("{:#x} on {}'s stack", place.address, thread(place.thread));
  }
  return fmt::format("{:#x}", place.address);
}

std::string Names::pointee(std::uint64_t address, const Die& type) {
  if (const std::optional<Object> found = object_at(address))
    return name(*found, address, type.size(), Depth::kOutermost);
  if (std::string symbol = debug_.symbol(address); !symbol.empty()) return symbol;
  // No step touches the object, but a name still shows where the same pointer turns up again.
  constexpr std::uint64_t kLowestObject = 1U << 16U;
  if (type.size() == 0 || address < kLowestObject || address % 4 != 0 || address >> 48U != 0) return "";
  Place& place = unseen_.emplace_back();
  place.base = address;
  place.block_size = type.size();
  blocks_.try_emplace(address, Block{&place, type, ""});
  return pointee(address, type);
}

std::string Names::value(const Step& step, Value value) {
  return format_value(value, step.place.size, type_of(step),
                      [this](std::uint64_t address, const Die& type) { return pointee(address, type); });
}

bool Names::is_internal(const Step& step) {
  if (step.place.storage == Place::Storage::kOther) return !is_access(step.operation);
  if (step.place.storage != Place::Storage::kGlobal) return false;
  const std::optional<Variable> variable = debug_.global(step.place.address);
  if (!variable) return debug_.symbol(step.place.address).starts_with("guard variable");
  return debug_.dialect().owner(debug_.declaration(variable->die).file) == Owner::kLibrary;
}

std::vector<std::string> Names::legend() {
  std::vector<std::string> lines;
  for (const Block* block : named_) {
    if (block->place->storage != Place::Storage::kHeap) {
      lines.push_back(fmt::format("{}: whatever is at {:#x}", block->label, block->place->base));
      continue;
    }
    const Frames frames = debug_.frames(block->place->origin);
    const std::size_t user = first_user_frame(frames);
    lines.push_back(fmt::format("{}: {} that {} allocated{}", block->label, counted(block->place->block_size, "byte"),
                                thread(block->place->thread),
                                user < frames.size() ? " at " + to_text(frames[user].position) : ""));
  }
  return lines;
}

}  // namespace fencepost::checker
