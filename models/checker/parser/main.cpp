// fencepost-parser: reads one file with libclang for the fencepost command, and writes the records of records.hpp.
//
//   fencepost-parser calls OUTPUT PREPROCESSED [FLAG...]   the atomic operations, from the syntax tree
//   fencepost-parser spelled OUTPUT SOURCE                 the same for a file that does not compile
//   fencepost-parser tokens OUTPUT SOURCE                  the tokens
#include <exception>
#include <fstream>
#include <iostream>
#include <map>
#include <stdexcept>

#include "models/checker/parser/calls.hpp"
#include "models/checker/parser/spelled.hpp"
#include "models/checker/parser/tokens.hpp"

namespace fencepost::checker {
namespace {

std::vector<WrittenCall> with_ordinals(std::vector<WrittenCall> calls) {
  std::map<std::pair<std::string, int>, int> counts;
  for (WrittenCall& call : calls) call.ordinal = counts[{call.file, call.first_line}]++;
  return calls;
}

void write_records(const std::string& file, const auto& records) {
  std::ofstream out(file);
  for (const auto& record : records) out << record << '\n';
  if (!out.flush()) throw std::runtime_error("cannot write " + file);
}

int run(const std::vector<const char*>& words) {
  if (words.size() < 3) throw std::runtime_error("usage: fencepost-parser calls|spelled|tokens OUTPUT FILE [FLAG...]");
  const std::string job = words[0];
  const std::string output = words[1];
  const std::string file = words[2];
  if (job == "calls") {
    const Unit unit = Unit::parsed(file, {words.begin() + 3, words.end()});
    write_records(output, with_ordinals(calls_in(unit)));
    return unit.has_errors_outside_system_headers() ? kSourceHasErrors : 0;
  }
  if (job == "spelled") {
    write_records(output, with_ordinals(spelled_calls(file, tokens_in(Unit::alone(file)))));
  } else if (job == "tokens") {
    write_records(output, tokens_in(Unit::alone(file)));
  } else {
    throw std::runtime_error("no such job: " + job);
  }
  return 0;
}

}  // namespace
}  // namespace fencepost::checker

int main(int argc, char** argv) {
  try {
    return fencepost::checker::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
