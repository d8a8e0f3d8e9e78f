// A token is a version, then in URL-safe base 64 the zlib stream of: the model, the switches, the schedule.
// The stream's checksum catches a token that was cut short or mistyped.
#include "models/checker/client/token.hpp"

#include <zlib.h>

#include <algorithm>

#include "models/checker/support/usage_error.hpp"

namespace fencepost::checker {
namespace {

using Bytes = std::vector<std::uint8_t>;

constexpr std::string_view kTokenVersion = "fp1-";
constexpr std::string_view kTokenDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
constexpr std::size_t kTokenHeader = 3;

/// Rewrites digits of `from` bits as digits of `to` bits. The last is filled up with zeros.
Bytes regroup(const Bytes& digits, unsigned from, unsigned to) {
  Bytes result;
  unsigned pending = 0;
  unsigned count = 0;
  const auto emit = [&](unsigned bits) { result.push_back(static_cast<std::uint8_t>(bits & ((1U << to) - 1))); };
  for (const std::uint8_t digit : digits) {
    pending = pending << from | digit;
    for (count += from; count >= to; count -= to) emit(pending >> (count - to));
  }
  if (count > 0) emit(pending << (to - count));
  return result;
}

// The bits of the header's third byte.
constexpr std::uint8_t kOldReleaseSequences = 1;
constexpr std::uint8_t kFindsLeaks = 2;

}  // namespace

std::string replay_token(const SearchRequest& request, const Schedule& schedule) {
  Bytes plain(kTokenHeader + std::min<std::size_t>(schedule.size, schedule.bytes.size()));
  plain.at(0) = static_cast<std::uint8_t>(request.model);
  plain.at(1) = request.volatile_is_atomic ? 1 : 0;
  plain.at(2) = (request.old_release_sequences ? kOldReleaseSequences : 0) | (request.finds_leaks ? kFindsLeaks : 0);
  std::copy_n(schedule.bytes.begin(), plain.size() - kTokenHeader, plain.begin() + kTokenHeader);

  uLongf size = compressBound(plain.size());
  Bytes packed(size);
  compress(packed.data(), &size, plain.data(), plain.size());
  packed.resize(size);

  std::string token(kTokenVersion);
  for (const std::uint8_t digit : regroup(packed, 8, 6)) token += kTokenDigits[digit];
  return token;
}

void apply_token(std::string_view token, SearchRequest& request) {
  if (!token.starts_with(kTokenVersion)) {
    throw UsageError("not a replay token of this version: those start with " + std::string(kTokenVersion));
  }
  token.remove_prefix(kTokenVersion.size());
  Bytes digits;
  for (const char digit : token) digits.push_back(static_cast<std::uint8_t>(kTokenDigits.find(digit)));
  const Bytes packed = regroup(digits, 6, 8);

  uLongf size = kTokenHeader + sizeof(Schedule::bytes);
  Bytes plain(size);
  if (token.find_first_not_of(kTokenDigits) != std::string_view::npos ||
      uncompress(plain.data(), &size, packed.data(), packed.size()) != Z_OK || size < kTokenHeader ||
      plain[0] > static_cast<std::uint8_t>(Model::kSc)) {
    throw UsageError("the replay token is damaged or incomplete");
  }
  request.mode = Mode::kReplay;
  request.jobs = 1;
  request.model = static_cast<Model>(plain[0]);
  request.volatile_is_atomic = plain[1] != 0;
  request.old_release_sequences = (plain[2] & kOldReleaseSequences) != 0;
  request.finds_leaks = (plain[2] & kFindsLeaks) != 0;
  request.schedule.assign(plain.data() + kTokenHeader, plain.data() + size);
}

}  // namespace fencepost::checker
