// The core as a library that the program opens sees it. The program is linked both with and without the option that
// exports each thread's state.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <stdexcept>

#include "models/oracles/collector/empty_heap.hpp"
#include "tests/collector/process/library.hpp"

namespace fencepost::testing {
namespace {

const LibraryCalls& library() {
  void* const calls = dlsym(dlopen(FENCEPOST_TEST_LIBRARY, RTLD_NOW), "kLibraryCalls");
  if (calls == nullptr) throw std::runtime_error(dlerror());
  return *static_cast<const LibraryCalls*>(calls);
}

TEST(OpenedLibrary, KnowsThatTheThreadIsAMutator) {
  Safepoint safepoint;
  EmptyHeap heap;
  Collector collector(safepoint, heap);
  const Mutator mutator(safepoint);
  EXPECT_EQ(library().collect(collector), Outcome::kFullyCollected);
  EXPECT_TRUE(library().collect_and_retry(collector));
  EXPECT_THROW(library().attach(safepoint), std::logic_error);
  library().without_safepoints([&] { EXPECT_THROW(library().collect(collector), std::logic_error); });
  library().without_pauses_of(safepoint, [&] { EXPECT_THROW(Blocked{safepoint}, std::logic_error); });
  const NoSafepoint scope;
  EXPECT_THROW(library().collect(collector), std::logic_error);
}

TEST(OpenedLibrary, KnowsTheCollectorsOwnThreads) {
  struct CallingHeap : EmptyHeap {
    bool on(Work, Step&) override {
      EXPECT_THROW(library().collect(collector), std::logic_error);
      return true;
    }
    Safepoint safepoint;
    Collector collector{safepoint, *this};
  } heap;
  EXPECT_EQ(heap.collector.collect(Request::kConcurrent), Outcome::kCollected);
}

TEST(Exported, ScopesAndSafepointsOfTheLibrarysOwnAreSeen) {
  Safepoint safepoint;
  const Mutator mutator(safepoint);
  EXPECT_THROW(library().attach_to_its_own(), std::logic_error);
  library().without_safepoints([&] { EXPECT_THROW(Blocked{safepoint}, std::logic_error); });
}

}  // namespace
}  // namespace fencepost::testing
