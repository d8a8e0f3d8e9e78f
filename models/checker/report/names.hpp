// Names the threads, places and values of one execution as its author would.
#pragma once

#include <deque>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "models/checker/report/debug_info.hpp"
#include "models/checker/report/types.hpp"

namespace fencepost::checker {

/// Heap blocks are numbered as they are first named: Node#1, Node#2.
class Names {
 public:
  /// The steps must outlive this.
  Names(DebugInfo& debug, std::vector<const Step*> steps);

  std::string thread(ThreadId thread);
  std::string place(const Step& step);
  std::string value(const Step& step, Value value);

  /// Whether the step is on data of the library or the compiler, such as the guard of a static.
  bool is_internal(const Step& step);

  /// A line for each heap block that has been named, saying where it comes from.
  std::vector<std::string> legend();

 private:
  struct Block {
    const Place* place;
    Die type;
    std::string label;
  };

  /// Something with a name: a variable or a heap block.
  struct Object {
    std::uint64_t address = 0;
    Die type;
    std::string name;
    Block* block = nullptr;
  };

  void infer_heap_types();
  bool learn_pointee(const Step& step);
  Block* block_at(std::uint64_t address);
  std::optional<Object> object(const Place& place);
  std::optional<Object> object_at(std::uint64_t address);
  static Part part(const Object& object, std::uint64_t address, std::uint64_t size, Depth depth);
  std::string pointee(std::uint64_t address, const Die& type);
  Die type_of(const Step& step);
  std::string name(const Object& object, std::uint64_t address, std::uint64_t size, Depth depth);

  DebugInfo& debug_;
  std::vector<const Step*> steps_;
  std::map<ThreadId, std::size_t> threads_;
  std::map<std::uint64_t, Block> blocks_;
  std::map<std::uint64_t, const Place*> frames_;  ///< A place in each stack frame and thread-local block seen.
  std::deque<Place> unseen_;                      ///< Objects that are only pointed at.
  std::vector<const Block*> named_;
};

}  // namespace fencepost::checker
