// Two threads keep a cache on the reference heap. The collector writes a GC log and a JFR recording.
#include <cstdint>
#include <exception>
#include <future>
#include <iostream>
#include <random>

#include <fencepost/timing.hpp>

#include "models/oracles/reference_heap/runtime.hpp"

using namespace reference_heap;

// Replaces random entries, each of which holds its key and a weak reference to the entry that it replaced.
// Returns the number of entries found damaged.
int churn(Runtime& runtime, unsigned seed) {
  constexpr std::uint16_t kEntries = 2000;
  Thread thread(runtime);
  const Handle cache = thread.allocate(kEntries, 0);
  std::minstd_rand random(seed);
  int damaged = 0;
  for (int round = 0; round < 200'000; ++round) {
    const Word key = random() % kEntries;
    const Handle entry = thread.allocate(/*fields=*/1, /*payload=*/30);
    thread.write(entry, 0, key);
    if (const Handle old = thread.load(cache, key)) {
      if (thread.read(old, 0) != key) ++damaged;
      thread.store(entry, 0, thread.make_reference(Kind::kWeak, old));
    }
    thread.store(cache, key, entry);
  }
  runtime.collector.collect(fencepost::Request::kConcurrent);
  return damaged;
}

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "usage: heap_example GC_LOG JFR_FILE\n";
    return 2;
  }
  fencepost::LogSink log(argv[1], fencepost::LogLevel::kDebug);
  fencepost::JfrSink recording(argv[2], /*chunk_bytes=*/4096);
  fencepost::TeeSink both{&log, &recording};

  RegionHeap heap;  // 16 MB
  Runtime runtime(heap, {.workers = 2}, &both);
  auto other = std::async(std::launch::async, [&] { return churn(runtime, 2); });
  int damaged = churn(runtime, 1);
  damaged += other.get();
  runtime.collector.collect(fencepost::Request::kFull);
  runtime.collector.stop();

  std::cout << runtime.collector.counters().ended << " collections, " << damaged << " damaged entries\n";
  log.close();
  recording.close();
  return damaged != 0 || log.error() || recording.error() ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << "heap_example: " << error.what() << '\n';
  return 1;
}
