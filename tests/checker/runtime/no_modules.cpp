// Stands in for process/modules.cpp: the tests load no checked program, so GlobalsBackup covers no memory.
#include "models/checker/runtime/process/modules.hpp"

namespace fencepost::checker {

const std::vector<Module>& program_modules() {
  static const std::vector<Module> none;
  return none;
}

}  // namespace fencepost::checker
