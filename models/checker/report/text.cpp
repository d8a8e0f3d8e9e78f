// A finding as text for a terminal.
#include <fmt/core.h>

#include <algorithm>

#include "models/checker/report/finding.hpp"
#include "models/checker/report/words.hpp"

namespace fencepost::checker {
namespace {

std::string remark_text(const Remark& remark) {
  const std::string where = to_text(remark.position);
  std::string text = fmt::format("{}{}{}\n", where, where.empty() ? "" : ": ", remark.text);
  text += indented(remark.source, "    | ");
  for (const Position& caller : remark.callers) text += fmt::format("    called from {}\n", to_text(caller));
  return text;
}

/// The table names a file by its last part alone, unless two files share that.
std::vector<std::string> table_positions(const std::vector<Row>& rows) {
  std::vector<std::string> positions;
  for (const Row& row : rows) {
    const std::string name = std::filesystem::path(row.position.file).filename();
    const bool shared = std::ranges::any_of(rows, [&](const Row& other) {
      return other.position.file != row.position.file && other.position.file.ends_with("/" + name);
    });
    positions.push_back(name.empty() || shared ? to_text(row.position) : fmt::format("{}:{}", name, row.position.line));
  }
  return positions;
}

std::string table_text(const std::vector<Row>& rows) {
  const std::vector<std::string> positions = table_positions(rows);
  std::size_t thread_width = 0;
  std::size_t position_width = 0;
  for (const Row& row : rows) thread_width = std::max(thread_width, row.thread.size());
  for (const std::string& position : positions) position_width = std::max(position_width, position.size());
  std::string text;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const Row& row = rows[index];
    text +=
        fmt::format("{} {:>3}  {:<{}}  {:<{}}  {}{}{}\n", row.faulty ? '>' : ' ', index + 1, row.thread, thread_width,
                    positions[index], position_width, row.action, row.note.empty() ? "" : ": ", row.note);
  }
  return text;
}

}  // namespace

std::string to_text(const Finding& finding) {
  std::string text;
  for (const Remark& remark : finding.remarks) text += remark_text(remark);
  if (!finding.rows.empty()) text += "\n" + table_text(finding.rows);
  if (!finding.notes.empty()) text += "\n";
  for (const std::string& note : finding.notes) text += note + "\n";
  if (!finding.output.empty()) text += "\nThe program printed:\n" + indented(finding.output, "    ");
  return printable(text);
}

}  // namespace fencepost::checker
