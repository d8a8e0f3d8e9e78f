// expect: data-race
// The program brings its own allocator, which the C++ library's operator new also calls. FIXED: its top is atomic.
#include <atomic>
#include <cstddef>
#include <memory>
#include <thread>

namespace {
alignas(16) char pool[1 << 16];
#ifdef FIXED
std::atomic<std::size_t> top;
#else
std::size_t top;
#endif
}  // namespace

extern "C" void* malloc(std::size_t size) noexcept {
  return pool + (top += (size + 15) / 16 * 16) - (size + 15) / 16 * 16;
}
extern "C" void free(void* /*block*/) noexcept {}

int main() {
  const std::jthread other([] { *std::make_unique<int>() = 1; });
  *std::make_unique<int>() = 2;
}
