// A FreeListAllocator whose blocks must each have one owner at a time, and all be given back.
#pragma once

#include "fencepost/scenario.hpp"
#include "gc/shared/freeListAllocator.cpp"
#include "utilities/globalCounter.cpp"

struct Block {
  void* link;  // The allocator's.
  int owners;  // Plain, so two owners at once are a data race.
};

class Blocks : public FreeListConfig {
 public:
  using FreeListConfig::FreeListConfig;
  ~Blocks() { guarantee(_freed == _made, "no block is lost"); }

  void* allocate() override {
    Atomic::inc(&_made, memory_order_relaxed);
    return new Block();
  }
  void deallocate(void* block) override {
    ++_freed;
    delete static_cast<Block*>(block);
  }

 private:
  volatile int _made = 0;
  int _freed = 0;
};

inline Block* allocate(FreeListAllocator& allocator) {
  Block* block = static_cast<Block*>(allocator.allocate());
  guarantee(++block->owners == 1, "a block has one owner");
  return block;
}

inline void release(FreeListAllocator& allocator, Block* block) {
  --block->owners;
  allocator.release(block);
}
