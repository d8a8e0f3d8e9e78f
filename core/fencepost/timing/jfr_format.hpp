// Version 2.1 of the JDK Flight Recorder's file format. A recording is a series of self-contained chunks, each a
// header, events, a checkpoint with the constant pools, and metadata that describes every type.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <fencepost/timing/phase.hpp>

namespace fencepost::jfr {

// The format fixes the first two ids. The others mean what the metadata says.
enum Type : std::uint64_t {
  kMetadata,
  kCheckpoint,
  kGarbageCollection,
  kHeapSummary,
  kReferenceStatistics,
  kPhaseParallel,
  kPhaseConcurrent,
  kPhaseConcurrentLevel1,
  kPhasePause,
  kPhasePauseLevel1,
  kPhasePauseLevel2,
  kPhasePauseLevel3,
  kPhasePauseLevel4,
  kInt,
  kLong,
  kString,
  kThread,
  kThreadGroup,
  kVirtualSpace,
  kContentType,
  kTimestamp,
  kTimespan,
  kDataAmount,
  kMemoryAddress,
  kLabel,
  kCategory,
  kYoungGarbageCollection,
  kOldGarbageCollection,
};

// An integer takes seven bits a byte, low bits first; a ninth byte holds eight.
inline void put(std::string& out, std::uint64_t value) {
  for (int bytes = 1; value >= 0x80 && bytes < 9; ++bytes, value >>= 7U) out += static_cast<char>(value | 0x80U);
  out += static_cast<char>(value);
}

inline void put(std::string& out, std::string_view text) {
  constexpr char kUtf8 = 3;
  out += kUtf8;
  put(out, text.size());
  out += text;
}

// A tick is a nanosecond.
inline std::uint64_t ticks(std::chrono::nanoseconds time) { return static_cast<std::uint64_t>(time.count()); }
inline void put(std::string& out, Duration time) { put(out, ticks(time)); }
inline void put(std::string& out, TimePoint time) { put(out, time.time_since_epoch()); }

std::string encode(const auto&... values) {
  std::string out;
  (put(out, values), ...);
  return out;
}

// An event starts with its size, which counts its own bytes.
inline std::string sized(const std::string& event) {
  std::size_t size = event.size() + 1;
  while (encode(size).size() + event.size() != size) ++size;
  return encode(size) + event;
}

inline constexpr std::uint64_t kControlThread = 1;
inline constexpr std::uint64_t kFirstWorkerThread = 2;

// The pool of threads: the control thread and so many workers.
inline std::string checkpoint(TimePoint time, unsigned workers) {
  // Zero also encodes a null string, a null constant, the lack of an earlier checkpoint, and an ordinary checkpoint.
  constexpr std::uint64_t kNone = 0, kPools = 1;
  std::string out = encode(kCheckpoint, time, Duration{}, kNone, kNone, kPools, kThread, std::uint64_t{workers} + 1);
  for (std::uint64_t id = kControlThread; id < kFirstWorkerThread + workers; ++id) {
    const std::string name =
        id == kControlThread ? "GC Control Thread" : "GC Thread#" + std::to_string(id - kFirstWorkerThread);
    out += encode(id, name, id, kNone, kNone, kNone);
  }
  return sized(out);
}

struct ChunkTimes {
  std::chrono::system_clock::time_point wall_start;
  TimePoint start;
  TimePoint end;

  static ChunkTimes starting_now() {
    const auto wall = std::chrono::system_clock::now();
    const TimePoint now = Clock::now();
    return {wall, now, now};
  }
};

inline constexpr std::size_t kPage = 4096;

// Readers skip a checkpoint that no other leads to, whatever follows its first bytes.
inline std::string padding(std::size_t size) {
  constexpr unsigned kSizeBytes = 5;
  std::string out(size, '\0');
  for (unsigned i = 0; i < kSizeBytes; ++i) {
    out[i] = static_cast<char>((size >> (7 * i) & 0x7fU) | (i + 1 < kSizeBytes ? 0x80U : 0));
  }
  out[kSizeBytes] = kCheckpoint;
  return out;
}

// It is padded to a whole number of pages, and to at least `least_size`.
inline std::string chunk(const ChunkTimes& times, const std::string& events, const std::string& checkpoint,
                         const std::string& metadata, std::size_t least_size = 0) {
  constexpr std::size_t kLeastPadding = 11;
  constexpr std::uint64_t kHeaderBytes = 68, kMajor = 2, kMinor = 1, kFinishedWithCompressedIntegers = 1;
  std::string out("FLR\0", 4);
  const auto big_endian = [&](unsigned bytes, std::uint64_t value) {
    while (bytes-- > 0) out += static_cast<char>(value >> (8 * bytes));
  };
  const std::uint64_t checkpoint_at = kHeaderBytes + events.size(), metadata_at = checkpoint_at + checkpoint.size();
  const std::size_t used = metadata_at + metadata.size();
  const std::size_t size = (std::max(used + kLeastPadding, least_size) + kPage - 1) / kPage * kPage;
  big_endian(2, kMajor);
  big_endian(2, kMinor);
  for (const std::uint64_t value :
       {size, checkpoint_at, metadata_at, ticks(times.wall_start.time_since_epoch()), ticks(times.end - times.start),
        ticks(times.start.time_since_epoch()), ticks(std::chrono::seconds(1))}) {
    big_endian(8, value);
  }
  big_endian(4, kFinishedWithCompressedIntegers);
  return out + events + checkpoint + metadata + padding(size - used);
}

}  // namespace fencepost::jfr
