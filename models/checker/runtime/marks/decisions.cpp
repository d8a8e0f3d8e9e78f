#include "models/checker/runtime/marks/decisions.hpp"

#include <map>
#include <tuple>

#include "models/checker/runtime/execution/accesses.hpp"
#include "models/checker/runtime/library/thread_context.hpp"
#include "models/checker/runtime/marks/formula.hpp"
#include "models/checker/runtime/marks/solver.hpp"

namespace fencepost::checker {
namespace {

// Answers hold for as long as the marks in their questions do.
template <class Key, class Answer>
const Answer& remembered(const Key& question, const auto& find_out) {
  static std::map<Key, Answer> answers;
  static unsigned generation = 0;
  if (std::exchange(generation, runtime.terms.generation()) != runtime.terms.generation()) answers.clear();
  const auto known = answers.find(question);
  return known != answers.end() ? known->second : answers.emplace(question, find_out()).first->second;
}

Mark both(Mark one, Mark other) {
  if (one == kUnmarked || other == kUnmarked || one == other) return std::max(one, other);
  return runtime.terms.apply(MarkOp::kAnd, {1, one}, {1, other}, 1).mark;
}

Marked negation(Marked condition) { return runtime.terms.apply(MarkOp::kXor, condition, {1}, 1); }

// Of the branches in the running thread's causal past.
Mark known_conditions() {
  const Thread& self = running_thread();
  Mark known = self.history.before(self.performed() + 1).conditions;
  if (self.context == kNoEvent) return known;
  const View& past = runtime.scheduler.graph()[self.context].porf;
  for_each_thread(runtime.state.deciders & ~only(self.id()), [&](ThreadId other) {
    known = both(known, runtime.state.threads[other].history.before(past[other]).conditions);
  });
  return known;
}

Mark all_conditions() {
  Mark all = kUnmarked;
  for_each_thread(runtime.state.deciders, [&](ThreadId id) {
    all = both(all, runtime.state.threads[id].history.before(kMaxEventsPerThread + 1).conditions);
  });
  return all;
}

Satisfiable ask(const Formula& formula, const std::string& claims, Course* course = nullptr) {
  std::vector<std::string> names;
  if (course != nullptr) std::ranges::transform(formula.unknowns(), std::back_inserter(names), Formula::name_of);
  const auto ask_with = [&](const std::string& more) {
    std::vector<std::uint64_t> values;
    const std::optional<Satisfiable> answer =
        formula.is_too_large() ? std::nullopt
                               : solve(formula.declarations() + more + "(assert (and " + claims + "))", names, &values);
    if (!answer && runtime.scheduler.running() != nullptr) {
      formula.is_too_large()
          ? context::exceeds_limit(
                "a branch depends on the time or on the order of blocks through more than 2,000 operations")
          : context::unmodelled(
                "a branch on the time or on the order of two blocks, for which `z3` is not on the PATH or gives no "
                "answer");
    }
    for (std::size_t index = 0; index < values.size(); ++index) (*course)[formula.unknowns()[index]] = values[index];
    return answer.value_or(Satisfiable::kUndecided);
  };
  const Satisfiable rough = ask_with("");
  const Satisfiable fine =
      rough == Satisfiable::kYes && !formula.orderings().empty() ? ask_with(formula.orderings()) : rough;
  return fine == Satisfiable::kUndecided ? rough : fine;
}

bool could_hold(Mark conditions) {
  return conditions == kUnmarked || remembered<Mark, bool>(conditions, [&] {
           Formula formula(runtime.terms, kHorizon);
           const std::string claim = formula.holds(conditions);
           return ask(formula, claim) != Satisfiable::kNo;
         });
}

// The way that the branch must go if the thread was held up for years before its latest reading, if there is one.
std::optional<bool> way_when_late(Mark known, Marked condition) {
  const Mark delay = running_thread().polling_delay;
  if (delay == kUnmarked) return std::nullopt;
  const Mark late = both(known, runtime.terms.apply(MarkOp::kSLess, Marked::of(kHorizon / 2), {0, delay}).mark);
  const bool could_be_true = could_hold(both(late, condition.mark));
  return could_be_true != could_hold(both(late, negation(condition).mark)) ? std::optional(could_be_true)
                                                                           : std::nullopt;
}

void add_condition(Mark condition) {
  Thread& self = running_thread();
  Mark& conditions = self.history.at(self.performed()).conditions;
  conditions = both(conditions, condition);
  runtime.state.deciders |= only(self.id());
}

bool is_open(Marked condition) {
  if (!runtime.terms.varies(condition.mark) || runtime.options.environment.role != Environment::Role::kExplored)
    return false;
  if (is_rewound()) note_side_effect();
  running_thread().has_used_time = true;
  return true;
}

// Short delays and the usual epochs come first, since they make the counterexample that is easiest to believe.
const std::optional<Course>& plausible_course(Mark conditions) {
  return remembered<Mark, std::optional<Course>>(conditions, [&]() -> std::optional<Course> {
    constexpr std::array<Nanoseconds, 6> kDelays = {1000,         kSecond / 1000, kSecond,
                                                    60 * kSecond, 3600 * kSecond, 10 * kDay};
    Formula formula(runtime.terms, kHorizon);
    const std::string claim = formula.holds(conditions);
    const auto course_within = [&](Nanoseconds delay, bool any_epoch) {
      std::string claims = claim;
      for (const std::uint64_t id : formula.unknowns()) {
        const Unknown::Kind kind = Unknown::kind_of(id);
        if (kind == Unknown::Kind::kRank || (kind == Unknown::Kind::kEpoch && any_epoch)) continue;
        claims +=
            " (<= " + Formula::name_of(id) + " " + std::to_string(kind == Unknown::Kind::kDelay ? delay : 0) + ")";
      }
      Course course;
      return ask(formula, claims, &course) == Satisfiable::kYes ? std::optional(course) : std::nullopt;
    };
    for (const Nanoseconds delay : kDelays) {
      for (const bool any_epoch : {false, true}) {
        if (std::optional<Course> course = course_within(delay, any_epoch)) return course;
      }
    }
    return std::nullopt;
  });
}

}  // namespace

void require_initialised_bits(Mark mark, Value bits, std::string_view use) {
  const Term& term = runtime.terms[mark];
  if ((term.uninitialised & bits) == 0 || !runtime.options.environment.finds_uninitialised) return;
  if (term.is_doubtful)
    context::unmodelled(std::string(use) + " that may depend on uninitialised bits of a wide or shuffled value");
  context::fail(FaultKind::kInvalidAccess, std::string(use) + " depends on uninitialised memory");
}

Marked chosen(Unknown unknown, std::uint64_t most, std::uint64_t usual) {
  const Environment& environment = runtime.options.environment;
  if (environment.role == Environment::Role::kFixed) return {usual};
  const auto found = environment.course.find(unknown.id());
  const std::uint64_t value = environment.course.empty()          ? usual
                              : found != environment.course.end() ? found->second
                                                                  : 0;
  return {std::min(value, most), runtime.terms.unknown(unknown, most)};
}

bool decide(Marked condition) {
  require_initialised_bits(condition.mark, 1, "a branch");
  if (!is_open(condition)) return condition.value != 0;
  const Mark known = known_conditions();
  const bool could_be_true = could_hold(both(known, condition.mark));
  const bool could_be_false = could_hold(both(known, negation(condition).mark));
  if (!could_be_true && !could_be_false) runtime.halts.drop_thread();
  if (could_be_true != could_be_false) return could_be_true;

  const std::optional<bool> late = way_when_late(known, condition);
  Action& action = context::propose(Kind::kWake, Operation::kHidden);
  action.timed = action.internal = true;
  action.operand = late ? static_cast<Value>(running_thread().counts.clock_readings) : 0;
  const bool way = (context::perform_at(&runtime.terms, 0).variant == 0) == late.value_or(true);
  add_condition(way ? condition.mark : negation(condition).mark);
  return way;
}

bool assume(Marked condition) {
  if (!is_open(condition)) return condition.value != 0;
  if (!could_hold(both(known_conditions(), condition.mark))) return false;
  add_condition(condition.mark);
  return true;
}

std::uint64_t settle_number(Marked number, unsigned width, std::string_view use) {
  constexpr std::uint64_t kMostValues = 256;
  require_initialised_bits(number.mark, low_ones(width), use);
  if (!is_open(number)) return static_cast<std::uint64_t>(number.value);
  Terms& terms = runtime.terms;
  const auto must_hold = [](Marked condition) {
    return is_open(condition) ? !could_hold(both(known_conditions(), negation(condition).mark)) : condition.value != 0;
  };
  if (must_hold(terms.apply(MarkOp::kEqual, number, {number.value}, width)))
    return static_cast<std::uint64_t>(number.value);
  number = terms.resize(number, width, 64);
  if (!decide(terms.apply(MarkOp::kULess, number, {kMostValues})))
    runtime.halts.cut(Incompleteness::Cause::kUnmodelled,
                      std::string(use) + " that depends on the time, and can be more than 255");
  std::uint64_t value = 0;
  for (std::uint64_t step = kMostValues / 2; step != 0; step /= 2) {
    if (!decide(terms.apply(MarkOp::kULess, number, {value + step}))) value += step;
  }
  return value;
}

bool is_execution_possible() { return runtime.state.deciders == 0 || could_hold(all_conditions()); }

Plausibility plausibility_of_execution() {
  if (!is_execution_possible()) return Plausibility::kImpossible;
  return runtime.state.deciders == 0 || plausible_course(all_conditions()) ? Plausibility::kPlausible
                                                                           : Plausibility::kFarFetched;
}

std::string_view why_far_fetched() {
  Formula formula(runtime.terms, kHorizon);
  std::string claims = formula.holds(all_conditions());
  for (const std::uint64_t id : formula.unknowns()) {
    if (Unknown::kind_of(id) == Unknown::Kind::kWakeCount) claims += " (= " + Formula::name_of(id) + " 0)";
  }
  const Satisfiable answer = ask(formula, claims);
  if (answer == Satisfiable::kNo) return "it needs a futex wake to report that it woke a thread";
  return answer == Satisfiable::kYes ? "it needs a thread to be held up for more than ten days" : kBeyondTheSolver;
}

Course course_of_execution() {
  return runtime.state.deciders == 0 ? Course{} : plausible_course(all_conditions()).value_or(Course{});
}

}  // namespace fencepost::checker
