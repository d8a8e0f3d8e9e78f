// Version 2.1 of the JDK Flight Recorder's file format. A recording is a series of self-contained chunks, each a
// header, events, a checkpoint with the constant pools, and metadata that describes every type.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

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

// Metadata is a tree of elements with attributes, all spelt as indices into a table of strings.
class Metadata {
 public:
  static std::string event() { return Metadata().describe_types(); }

 private:
  using Elements = std::vector<std::string>;

  std::string describe_types() {
    const std::string start = field("startTime", kLong, {annotation(kTimestamp, "TICKS")});
    const auto span = [&](const char* name) { return field(name, kLong, {annotation(kTimespan, "TICKS")}); };
    const auto bytes = [&](const char* name) { return field(name, kLong, {annotation(kDataAmount, "BYTES")}); };
    const auto address = [&](const char* name) { return field(name, kLong, {annotation(kMemoryAddress, "")}); };
    const std::string duration = span("duration"), thread = pooled_field("eventThread", kThread);
    const std::string gc_id = field("gcId", kInt), name = field("name", kString), value = field("value", kString);
    const std::string content_type = annotation(kContentType, "");  // Makes a reader show the unit.
    const Elements phase{start, duration, thread, gc_id, name};
    const char* const event = "jdk.jfr.Event";
    const char* const meta = "java.lang.annotation.Annotation";

    const Elements types{
        type(kGarbageCollection, "jdk.GarbageCollection", event,
             {start, duration, gc_id, name, field("cause", kString), span("sumOfPauses"), span("longestPause")}),
        type(kHeapSummary, "jdk.GCHeapSummary", event,
             {start, gc_id, field("when", kString), field("heapSpace", kVirtualSpace), bytes("heapUsed")}),
        type(kReferenceStatistics, "jdk.GCReferenceStatistics", event,
             {start, gc_id, field("type", kString), field("count", kLong)}),
        type(kPhaseParallel, "jdk.GCPhaseParallel", event,
             {start, duration, thread, gc_id, field("gcWorkerId", kInt), name}),
        type(kPhaseConcurrent, "jdk.GCPhaseConcurrent", event, phase),
        type(kPhaseConcurrentLevel1, "jdk.GCPhaseConcurrentLevel1", event, phase),
        type(kPhasePause, "jdk.GCPhasePause", event, phase),
        type(kPhasePauseLevel1, "jdk.GCPhasePauseLevel1", event, phase),
        type(kPhasePauseLevel2, "jdk.GCPhasePauseLevel2", event, phase),
        type(kPhasePauseLevel3, "jdk.GCPhasePauseLevel3", event, phase),
        type(kPhasePauseLevel4, "jdk.GCPhasePauseLevel4", event, phase),
        type(kInt, "int"),
        type(kLong, "long"),
        type(kString, "java.lang.String"),
        type(kThread, "java.lang.Thread", "",
             {field("osName", kString), field("osThreadId", kLong), field("javaName", kString),
              field("javaThreadId", kLong), pooled_field("group", kThreadGroup)}),
        type(kThreadGroup, "jdk.types.ThreadGroup", "", {pooled_field("parent", kThreadGroup), name}),
        type(kVirtualSpace, "jdk.types.VirtualSpace", "",
             {address("start"), address("committedEnd"), bytes("committedSize"), address("reservedEnd"),
              bytes("reservedSize")}),
        type(kContentType, "jdk.jfr.ContentType", meta),
        type(kTimestamp, "jdk.jfr.Timestamp", meta, {content_type, value}),
        type(kTimespan, "jdk.jfr.Timespan", meta, {content_type, value}),
        type(kDataAmount, "jdk.jfr.DataAmount", meta, {content_type, value}),
        type(kMemoryAddress, "jdk.jfr.MemoryAddress", meta, {content_type}),
    };
    const std::string root = element(
        "root", {}, {element("metadata", {}, types), element("region", {{"locale", "en"}, {"gmtOffset", "0"}}, {})});

    constexpr std::uint64_t kMetadataId = 1;
    std::string out = encode(kMetadata, TimePoint{}, Duration{}, kMetadataId, strings_.size());
    for (const std::string& text : strings_) put(out, text);
    return sized(out + root);
  }

  std::string type(Type id, const char* name, const char* super_type = "", const Elements& members = {}) {
    return element("class", {{"id", std::to_string(id)}, {"name", name}, {"superType", super_type}}, members);
  }
  std::string field(const char* name, Type type, const Elements& annotations = {}) {
    return element("field", {{"name", name}, {"class", std::to_string(type)}}, annotations);
  }
  std::string pooled_field(const char* name, Type type) {
    return element("field", {{"name", name}, {"class", std::to_string(type)}, {"constantPool", "true"}}, {});
  }
  std::string annotation(Type type, const char* value) {
    return element("annotation", {{"class", std::to_string(type)}, {"value", value}}, {});
  }

  // An attribute with an empty value is left out.
  std::string element(std::string_view name,
                      std::initializer_list<std::pair<std::string_view, std::string_view>> attributes,
                      const Elements& children) {
    std::string pairs;
    std::size_t count = 0;
    for (const auto& [key, value] : attributes) {
      if (value.empty()) continue;
      put(pairs, intern(key));
      put(pairs, intern(value));
      ++count;
    }
    std::string out = encode(intern(name), count) + pairs + encode(children.size());
    for (const std::string& child : children) out += child;
    return out;
  }

  std::size_t intern(std::string_view text) {
    const auto index = static_cast<std::size_t>(std::find(strings_.begin(), strings_.end(), text) - strings_.begin());
    if (index == strings_.size()) strings_.emplace_back(text);
    return index;
  }

  std::vector<std::string> strings_;
};

// Thread n of the pool, counted from 1, is named threads[n - 1].
inline std::string checkpoint(TimePoint time, const std::vector<std::string>& threads) {
  // Zero also encodes a null string, a null constant, the lack of an earlier checkpoint, and an ordinary checkpoint.
  constexpr std::uint64_t kNone = 0, kPools = 1;
  std::string out = encode(kCheckpoint, time, Duration{}, kNone, kNone, kPools, kThread, threads.size());
  std::uint64_t id = 0;
  for (const std::string& name : threads) {
    ++id;
    out += encode(id, name, id, kNone, kNone, kNone);
  }
  return sized(out);
}

struct ChunkTimes {
  std::chrono::system_clock::time_point wall_start;
  TimePoint start;
  TimePoint end;
};

inline std::string chunk(const ChunkTimes& times, const std::string& events, const std::string& checkpoint,
                         const std::string& metadata) {
  constexpr std::uint64_t kHeaderBytes = 68, kMajor = 2, kMinor = 1, kFinishedWithCompressedIntegers = 1;
  std::string out("FLR\0", 4);
  const auto big_endian = [&](unsigned bytes, std::uint64_t value) {
    while (bytes-- > 0) out += static_cast<char>(value >> (8 * bytes));
  };
  const std::uint64_t checkpoint_at = kHeaderBytes + events.size(), metadata_at = checkpoint_at + checkpoint.size();
  big_endian(2, kMajor);
  big_endian(2, kMinor);
  for (const std::uint64_t value :
       {metadata_at + metadata.size(), checkpoint_at, metadata_at, ticks(times.wall_start.time_since_epoch()),
        ticks(times.end - times.start), ticks(times.start.time_since_epoch()), ticks(std::chrono::seconds(1))}) {
    big_endian(8, value);
  }
  big_endian(4, kFinishedWithCompressedIntegers);
  return out + events + checkpoint + metadata;
}

}  // namespace fencepost::jfr
