// Each four bytes are an operation on the buffer lists, which are compared with a plain model after every one.
#include <cstddef>
#include <cstdint>

#include "models/oracles/buffers/model.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace fencepost::testing::buffers;
  constexpr std::size_t kMostBytes = 1024;  // A step costs as much as the state is large, and longer adds nothing.
  if (size > kMostBytes) return -1;
  Model model;
  System system;
  for (; size >= 4; data += 4, size -= 4) system.run(Operation::from({data[0], data[1], data[2], data[3]}), model);
  system.run({Kind::kTrim, 0, 0, 0}, model);
  system.run({Kind::kTakeAll, 0, 0, 0}, model);
  return 0;
}
