// The event that describes a recording's types. Names, labels and categories are HotSpot's, which tools select by.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fencepost/timing/jfr_format.hpp>

namespace fencepost::jfr {

// Metadata is a tree of elements with attributes, all spelt as indices into a table of strings.
class Metadata {
 public:
  static std::string event() { return Metadata().describe_types(); }

 private:
  using Elements = std::vector<std::string>;

  std::string describe_types() {
    const auto number = [&](const char* name, const char* text, Type unit, const char* value) {
      return field(name, kLong, {label(text), annotation(unit, value)});
    };
    const auto span = [&](const char* name, const char* text) { return number(name, text, kTimespan, "TICKS"); };
    const auto bytes = [&](const char* name) { return field(name, kLong, {annotation(kDataAmount, "BYTES")}); };
    const auto address = [&](const char* name) { return field(name, kLong, {annotation(kMemoryAddress, "")}); };
    const std::string start = number("startTime", "Start Time", kTimestamp, "TICKS");
    const std::string duration = span("duration", "Duration"), thread = pooled_field("eventThread", kThread);
    const std::string gc_id = field("gcId", kInt), name = field("name", kString), value = field("value", kString);
    const std::string content_type = annotation(kContentType, "");  // Makes a reader show the unit.
    const auto event = [&](Type id, const char* full_name, const char* text, const char* group, Elements members) {
      members.insert(members.begin(), {label(text), category(group), start});
      return type(id, full_name, "jdk.jfr.Event", members);
    };
    const auto phase = [&](Type id, const char* full_name, const char* text) {
      return event(id, full_name, text, "Phases", {duration, thread, gc_id, name});
    };
    const char* const meta = "java.lang.annotation.Annotation";

    const Elements types{
        event(kGarbageCollection, "jdk.GarbageCollection", "Garbage Collection", "Collector",
              {duration, gc_id, name, field("cause", kString), span("sumOfPauses", "Sum of Pauses"),
               span("longestPause", "Longest Pause")}),
        // Shenandoah has neither event, but `jfr view gc` refuses a recording that does not know them.
        event(kYoungGarbageCollection, "jdk.YoungGarbageCollection", "Young Garbage Collection", "Collector", {gc_id}),
        event(kOldGarbageCollection, "jdk.OldGarbageCollection", "Old Garbage Collection", "Collector", {gc_id}),
        event(kHeapSummary, "jdk.GCHeapSummary", "Heap Summary", "Heap",
              {gc_id, field("when", kString), field("heapSpace", kVirtualSpace), bytes("heapUsed")}),
        event(kReferenceStatistics, "jdk.GCReferenceStatistics", "GC Reference Statistics", "Reference",
              {gc_id, field("type", kString), field("count", kLong)}),
        event(kPhaseParallel, "jdk.GCPhaseParallel", "GC Phase Parallel", "Phases",
              {duration, thread, gc_id, field("gcWorkerId", kInt), name}),
        phase(kPhaseConcurrent, "jdk.GCPhaseConcurrent", "GC Phase Concurrent"),
        phase(kPhaseConcurrentLevel1, "jdk.GCPhaseConcurrentLevel1", "GC Phase Concurrent Level 1"),
        phase(kPhasePause, "jdk.GCPhasePause", "GC Phase Pause"),
        phase(kPhasePauseLevel1, "jdk.GCPhasePauseLevel1", "GC Phase Pause Level 1"),
        phase(kPhasePauseLevel2, "jdk.GCPhasePauseLevel2", "GC Phase Pause Level 2"),
        phase(kPhasePauseLevel3, "jdk.GCPhasePauseLevel3", "GC Phase Pause Level 3"),
        phase(kPhasePauseLevel4, "jdk.GCPhasePauseLevel4", "GC Phase Pause Level 4"),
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
        type(kLabel, "jdk.jfr.Label", meta, {value}),
        type(kCategory, "jdk.jfr.Category", meta,
             {element("field", {{"name", "value"}, {"class", std::to_string(kString)}, {"dimension", "1"}}, {})}),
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
  std::string label(const char* text) { return annotation(kLabel, text); }
  std::string category(const char* group) {
    return element("annotation",
                   {{"class", std::to_string(kCategory)},
                    {"value-0", "Java Virtual Machine"},
                    {"value-1", "GC"},
                    {"value-2", group}},
                   {});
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

}  // namespace fencepost::jfr
