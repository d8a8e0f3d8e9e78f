// Stands in for libFuzzer where there is none: runs a target on each file of the folders named.
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int count, char** folders) {
  std::size_t runs = 0;
  for (int index = 1; index < count; ++index) {
    for (const auto& entry : std::filesystem::directory_iterator(folders[index])) {
      std::cerr << "Running " << entry.path() << '\n';
      std::ifstream file(entry.path(), std::ios::binary);
      file.exceptions(std::ios::failbit);
      const std::vector<std::uint8_t> input(std::istreambuf_iterator<char>(file), {});
      LLVMFuzzerTestOneInput(input.data(), input.size());
      ++runs;
    }
  }
  std::cout << "Done " << runs << " runs\n";
  return runs == 0 ? 1 : 0;
}
