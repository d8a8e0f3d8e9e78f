// A finding as a graph.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "models/checker/report/finding.hpp"
#include "models/checker/report/words.hpp"

namespace fencepost::checker {
namespace {

/// A Graphviz string that shows exactly `text`. Graphviz reads backslash escapes and HTML entities in labels.
std::string dot_string(std::string_view text) {
  std::string result = "\"";
  for (const char letter : printable(text)) {
    if (letter == '"' || letter == '\\') result += '\\';
    result += letter == '&' ? "&amp;" : letter == '\n' ? "\\n" : std::string(1, letter);
  }
  return result + '"';
}

/// By Link::Kind. Only the links that point forward in time decide the layout.
constexpr std::array<std::string_view, 6> kLinkStyles{
    R"(color="#888888")",
    R"(label="synchronizes", color="#1a7f37", fontcolor="#1a7f37")",
    R"(label="read by", color="#0b62c4", fontcolor="#0b62c4", style=dashed)",
    R"(label="missed by", color="#c25e00", fontcolor="#c25e00", style=dotted, penwidth=2)",
    R"(label="clash", color="#cf222e", fontcolor="#cf222e", dir=both, penwidth=2)",
    R"(label="waits for", color="#cf222e", fontcolor="#cf222e", constraint=false)"};

std::string thread_column(const Finding& finding, const std::string& thread, std::size_t column) {
  std::string dot = fmt::format("  subgraph cluster_{} {{\n    label={}; color=\"#cccccc\"; style=rounded;\n", column,
                                dot_string(thread));
  std::size_t previous = 0;
  for (std::size_t number = 1; number <= finding.rows.size(); ++number) {
    const Row& row = finding.rows[number - 1];
    if (row.thread != thread) continue;
    std::string label = fmt::format("{}. {}", number, row.action);
    if (row.position.line != 0) {
      label += fmt::format("\n{}:{}", std::filesystem::path(row.position.file).filename().string(), row.position.line);
    }
    dot += fmt::format("    s{} [label={}{}];\n", number, dot_string(label),
                       row.faulty ? R"(, color="#cf222e", fillcolor="#ffebe9")" : "");
    if (previous != 0) dot += fmt::format("    s{} -> s{} [weight=100];\n", previous, number);
    previous = number;
  }
  return dot + "  }\n";
}

}  // namespace

std::string to_dot(const Finding& finding) {
  std::string dot = fmt::format(R"(digraph execution {{
  label={}; labelloc=t; fontname="Helvetica"; newrank=true; ranksep=0.25;
  node [shape=box, style="rounded,filled", fillcolor="#f6f8fa", color="#888888", fontname="Helvetica", fontsize=11];
  edge [fontname="Helvetica", fontsize=10, arrowsize=0.7];
)",
                                dot_string(finding.headline));
  std::vector<std::string> threads;
  for (const Row& row : finding.rows) {
    if (std::ranges::find(threads, row.thread) != threads.end()) continue;
    dot += thread_column(finding, row.thread, threads.size());
    threads.push_back(row.thread);
  }
  for (const Link& link : finding.links) {
    dot += fmt::format("  s{} -> s{} [{}];\n", link.from + 1, link.to + 1,
                       kLinkStyles.at(static_cast<std::size_t>(link.kind)));
  }
  return dot + "}\n";
}

}  // namespace fencepost::checker
