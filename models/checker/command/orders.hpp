// fencepost orders: says which memory orders are needed.
#pragma once

#include <string>
#include <string_view>

#include "models/checker/orders/survey.hpp"

namespace fencepost::checker {

std::string_view word(Status status);

/// The whole counterexample or load-buffering race.
std::string to_text(const Evidence& evidence);

std::string to_text(const Judgement& judgement, bool counterexamples);
std::string to_text(const Survey& survey, bool counterexamples);

struct OrdersOptions : SurveyRequest {
  bool json = false;
  bool strict = false;
  bool counterexamples = false;
};

/// Surveys and prints. Returns the exit code.
int run_orders(OrdersOptions options);

}  // namespace fencepost::checker
