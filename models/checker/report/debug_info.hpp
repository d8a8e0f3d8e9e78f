// What a program's debug information says about its code and data.
#pragma once

#include <elfutils/libdwfl.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/checker/abi/trace.hpp"
#include "models/checker/report/die.hpp"
#include "models/checker/report/source.hpp"

namespace fencepost::checker {

/// A call in progress, inlined or not.
struct Frame {
  Position position;
  Die function;
  Owner owner;
};
using Frames = std::vector<Frame>;

/// The index of the innermost frame in the user's code, or the number of frames.
std::size_t first_user_frame(const Frames& frames);

/// Whether frame `caller` called more of the library than an atomic operation, such as a shared_ptr's destructor.
bool calls_library(const Frames& frames, std::size_t caller);

/// The function of a wrapper that frame `caller` called, or nothing. A wrapper names an order of its own by going
/// through a function called memory_order_<name>.
std::string wrapper_called(const Frames& frames, std::size_t caller);

struct Variable {
  Die die;
  std::uint64_t address;
};

/// A program without debug information gives no frames and no variables. Not for use from several threads.
class DebugInfo {
 public:
  DebugInfo(const std::filesystem::path& program, Dialect dialect);

  const Dialect& dialect() const { return dialect_; }

  /// Innermost first. Addresses outside the program give none.
  Frames frames(std::span<const std::uint64_t> return_addresses);
  Frames frames(const CallStack& stack);

  /// The variable that holds the address.
  std::optional<Variable> global(std::uint64_t address) const;
  std::optional<Variable> variable(const Place& place) const;

  /// The demangled symbol that holds the address, or nothing.
  std::string symbol(std::uint64_t address) const;

  /// The types with this name, whatever their template arguments.
  std::vector<Die> types_named(std::string_view stem) const;

  Position declaration(const Die& die);

  /// Every inlined call: where it is made, and the function called.
  std::vector<std::pair<Position, Die>> inlined_calls();

 private:
  void index(const Die& parent);
  void index_variable(const Die& variable);
  Die function_at(std::uint64_t pc) const;
  void add_frames(std::uint64_t pc, Frames& frames);
  std::optional<Variable> local(const Place& place) const;
  const std::string& canonical(const char* file, const Die& unit);
  Position position(const Die& die, unsigned file, unsigned line, unsigned column);

  Dialect dialect_;
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  Dwfl_Module* module_ = nullptr;
  std::map<std::uint64_t, Die> functions_;  ///< By the start of each of their ranges.
  std::map<std::uint64_t, Die> globals_;
  std::map<std::uint64_t, Die> thread_locals_;  ///< By offset in the program's block.
  std::multimap<std::string_view, Die> types_;
  std::vector<Die> inlined_;
  std::map<const char*, std::string> files_;
};

}  // namespace fencepost::checker
