#pragma once

#include <string>

namespace fencepost::testing {

template <class Error>
std::string message_of(auto&& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace fencepost::testing
