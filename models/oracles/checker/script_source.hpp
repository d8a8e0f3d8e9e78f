// Writes scripts as C, to be compiled for the checker or shown when a property fails.
#pragma once

#include <fmt/core.h>

#include <array>
#include <climits>
#include <span>
#include <string>

#include "models/oracles/checker/script.hpp"

namespace fencepost::testing::checker {

inline const char* model_name(Model model) {
  return std::array{"c++20", "rc11", "x86-64", "sc"}[static_cast<std::size_t>(model)];
}

inline std::string statement_of(const Instruction& step, std::size_t registers) {
  constexpr std::array kOrders{"RELAXED", "ACQUIRE", "RELEASE", "ACQ_REL", "SEQ_CST"};
  constexpr std::array kNames{"x", "y", "z", "data", "mutex", "other_mutex", "semaphore", "condition"};
  // In the order of Code.
  constexpr std::array kForms{
      "r{result} = __atomic_load_n(&{place}, __ATOMIC_{order});",
      "__atomic_store_n(&{place}, {value}, __ATOMIC_{order});",
      "r{result} = __atomic_exchange_n(&{place}, {value}, __ATOMIC_{order});",
      "r{result} = __atomic_fetch_add(&{place}, {value}, __ATOMIC_{order});",
      ("r{result} = r{input} + {expected}; r{flag} = __atomic_compare_exchange_n(&{place}, &r{result}, "
       "r{input} + {value}, {weak:d}, __ATOMIC_{order}, __ATOMIC_{failure});"),
      "pthread_mutex_lock(&{place});",
      "r{flag} = pthread_mutex_trylock(&{place}) == 0;",
      "pthread_mutex_unlock(&{place});",
      "sem_post(&{place});",
      "sem_wait(&{place});",
      "r{flag} = sem_trywait(&{place}) == 0;",
      "__atomic_thread_fence(__ATOMIC_{order});",
      "pthread_cond_wait(&{place}, &mutex);",
      "",
      "pthread_cond_signal(&{place});",
      "pthread_cond_broadcast(&{place});",
      "if (r{input} {test} {value}) goto l{target};",
      "if (r{input} {test} {value}) {{ {clear}goto l{target}; }}"};
  // Volatile, so that the compiler keeps each plain access where it is.
  constexpr std::array kPlainForms{"r{result} = *(volatile int*)&{place};", "*(volatile int*)&{place} = {value};"};
  if (step.futex) {
    const int value = step.code == Code::kFence ? step.value : step.code == Code::kNotifyOne ? 1 : INT_MAX;
    return fmt::format("syscall(SYS_futex, &x, FUTEX_{}, {}, NULL);", step.code == Code::kFence ? "WAIT" : "WAKE",
                       value);
  }
  std::string clear;
  for (std::size_t i = step.first_cleared; i < registers; ++i) clear += fmt::format("r{} = 0; ", i);
  const auto code = static_cast<std::size_t>(step.code);
  using fmt::arg;
  return fmt::format(fmt::runtime(step.plain ? kPlainForms.at(code) : kForms.at(code)), arg("result", step.result),
                     arg("flag", step.result + 1), arg("place", kNames.at(step.place)), arg("input", step.input),
                     arg("order", kOrders.at(static_cast<std::size_t>(step.order))), arg("value", step.value),
                     arg("failure", kOrders.at(static_cast<std::size_t>(step.failure))), arg("weak", step.weak),
                     arg("expected", step.expected), arg("test", step.if_equal ? "==" : "!="),
                     arg("target", step.target), arg("clear", clear));
}

inline std::size_t length_of_statement(const Instruction& first) {
  constexpr std::size_t kConditionWait = 4;
  constexpr std::size_t kFutexWait = 5;
  if (first.code == Code::kBeginWait) return kConditionWait;
  return first.futex && first.code == Code::kFence ? kFutexWait : 1;
}

inline std::string function_of(const Routine& routine, const std::string& name) {
  std::string text = fmt::format("static void* {}(void* out) {{\n  const int r0 = 0;", name);
  for (std::size_t i = 1; i < routine.registers; ++i) text += fmt::format(" int r{} = 0;", i);
  for (std::size_t at = 0; at < routine.code.size(); at += length_of_statement(routine.code[at])) {
    text += fmt::format("\n  l{}: {}", at, statement_of(routine.code[at], routine.registers));
  }
  text += fmt::format("\n  l{}: ((int*)out)[0] = {};", routine.code.size(), routine.registers);
  for (std::size_t i = 1; i < routine.registers; ++i) text += fmt::format(" ((int*)out)[{0}] = r{0};", i);
  return text + "\n  return out;\n}\n";
}

/// One program for all the scripts. Its argument, if any, is the index of the one to run.
inline std::string source_of(std::span<const Script> scripts) {
  std::string text = R"(#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
static int x, y, z, data;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER, other_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static sem_t semaphore;
)";
  std::string table;
  for (std::size_t script = 0; script < scripts.size(); ++script) {
    text += fmt::format("// --model {}\n", model_name(scripts[script].model));
    table += '{';
    for (std::size_t thread = 0; thread < scripts[script].threads.size(); ++thread) {
      const std::string name = fmt::format("script{}_thread{}", script, thread);
      text += function_of(scripts[script].threads[thread], name);
      table += name + ", ";
    }
    table += "}, ";
  }
  return text + fmt::format(R"(static void* (*const scripts[][5])(void*) = {{{}}};
static int registers[4][{}];
int main(int count, char** arguments) {{
  void* (*const* routines)(void*) = scripts[count > 1 ? atoi(arguments[1]) : 0];
  pthread_t threads[4];
  sem_init(&semaphore, 0, 0);
  for (int i = 0; routines[i]; ++i) pthread_create(&threads[i], NULL, routines[i], registers[i]);
  for (int i = 0; routines[i]; ++i) pthread_join(threads[i], NULL);
  for (int i = 0; routines[i]; ++i) {{
    for (int r = 1; r < registers[i][0]; ++r) printf("%d ", registers[i][r]);
    printf("| ");
  }}
  printf("%d %d %d %d ", x, y, z, data);
}}
)",
                            table, kRegisters);
}

}  // namespace fencepost::testing::checker
