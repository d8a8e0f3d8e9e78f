#include "models/checker/orders/parse.hpp"

#include <fmt/core.h>

#include <fstream>
#include <iterator>

#include "models/checker/support/scratch.hpp"
#include "models/checker/toolchain/build.hpp"

namespace fencepost::checker {
namespace {

template <typename Record>
struct ParserOutput {
  std::vector<Record> records;
  int status;
};

template <typename Record>
ParserOutput<Record> run_parser(const char* job, const std::filesystem::path& file,
                                const std::vector<std::string>& flags = {}) {
  const std::filesystem::path parser = support_folder() / "fencepost-parser";
  if (!exists(parser)) throw UsageError(fmt::format("this installation lacks '{}'", parser.string()));
  const ScratchFolder folder;
  std::vector<std::string> command{parser, job, folder / "records", absolute(file)};
  command.insert(command.end(), flags.begin(), flags.end());
  const Finished finished = run_and_capture(command);
  if (finished.status != 0 && finished.status != kSourceHasErrors) {
    throw UsageError(fmt::format("{} ended with status {}:\n{}", parser.string(), finished.status, finished.output));
  }
  std::ifstream records(folder / "records");
  return {{std::istream_iterator<Record>(records), {}}, finished.status};
}

}  // namespace

ParsedCalls parse_calls(const std::string& preprocessed, const std::filesystem::path& source,
                        const std::vector<std::string>& flags) {
  const ScratchFolder folder;
  const std::filesystem::path file = folder / (source.extension() == ".c" ? "source.i" : "source.ii");
  write_file(file, preprocessed);
  std::vector<std::string> all = parsing_flags(source, flags);
  all.insert(all.end(), {"-w", "-ferror-limit=0"});
  auto [calls, status] = run_parser<WrittenCall>("calls", file, all);
  return {std::move(calls), status == kSourceHasErrors};
}

std::vector<WrittenCall> parse_spelled_calls(const std::filesystem::path& file) {
  return run_parser<WrittenCall>("spelled", file).records;
}

std::vector<Token> parse_tokens(const std::filesystem::path& file) { return run_parser<Token>("tokens", file).records; }

}  // namespace fencepost::checker
