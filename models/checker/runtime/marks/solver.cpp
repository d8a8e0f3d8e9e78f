#include "models/checker/runtime/marks/solver.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <utility>

#include "models/checker/runtime/process/system.hpp"

namespace fencepost::checker {
namespace {

pid_t z3_owner = 0;
pid_t z3_process = 0;

// Z3 ends when this end of its input is closed. Each worker has its own.
int connection_to_z3() {
  static int connection = -1;
  if (std::exchange(z3_owner, getpid()) == getpid()) return connection;
  close(connection);
  std::array<int, 2> ends{};
  require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0, "fencepost: socketpair");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  std::array<std::string, 2> words{"z3", "-in"};
  const std::array<char*, 3> arguments{words[0].data(), words[1].data(), nullptr};
  z3_process = 0;
  posix_spawnp(&z3_process, arguments[0], &actions, nullptr, arguments.data(),
               environ);  // A failure shows as no reply.
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  const timeval patience{10, 0};
  setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  return connection = ends[0];
}

std::optional<std::string> reply_to(std::string request) {
  constexpr std::string_view kEnd = "end-of-reply\n";
  const int connection = connection_to_z3();
  request += "(echo \"end-of-reply\")\n";
  if (send(connection, request.data(), request.size(), MSG_NOSIGNAL) != std::ssize(request)) return std::nullopt;
  std::string reply;
  for (std::array<char, 1024> part{}; !reply.ends_with(kEnd);) {
    const ssize_t size = read(connection, part.data(), part.size());
    if (size < 0 && errno == EINTR) continue;
    if (size < 0 && errno == EAGAIN && z3_process != 0) kill(std::exchange(z3_process, 0), SIGKILL);
    if (size <= 0) return std::nullopt;
    reply.append(part.data(), static_cast<std::size_t>(size));
  }
  return reply;
}

}  // namespace

std::optional<Satisfiable> solve(const std::string& text, const std::vector<std::string>& names,
                                 std::vector<std::uint64_t>* values) {
  const int programs_errno = errno;
  // Its simplex solver is the one that copes with division by a billion.
  std::string request = "(set-option :rlimit 500000)(push)" + text +
                        "(check-sat-using (then simplify solve-eqs (using-params smt :arith.solver 2)))";
  for (const std::string& name : names) request += "(eval " + name + " :completion true)";
  const std::optional<std::string> reply = reply_to(request + "(pop)");
  std::optional<Satisfiable> answer;
  if (reply) answer = reply->starts_with("unsat\n") ? Satisfiable::kNo : Satisfiable::kUndecided;
  if (reply && reply->starts_with("sat\n")) {
    answer = Satisfiable::kYes;
    char* rest = const_cast<char*>(reply->c_str()) + reply->find('\n');
    for (std::size_t index = 0; index < names.size(); ++index) values->push_back(std::strtoull(rest, &rest, 10));
  }
  errno = programs_errno;
  return answer;
}

}  // namespace fencepost::checker
