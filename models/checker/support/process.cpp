#include "models/checker/support/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <string_view>
#include <system_error>

#include "models/checker/support/usage_error.hpp"

namespace fencepost::checker {
namespace {

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{-1, -1};
    const int result = pipe2(ends.data(), O_CLOEXEC);
    out = Descriptor(result == 0 ? ends[0] : -1, "pipe");
    in = Descriptor(ends[1], "pipe");
  }

  Descriptor in;
  Descriptor out;
};

/// How to start a program.
class Launch {
 public:
  Launch() {
    posix_spawn_file_actions_init(&files_);
    posix_spawnattr_init(&attributes_);
  }
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch() {
    posix_spawnattr_destroy(&attributes_);
    posix_spawn_file_actions_destroy(&files_);
  }

  void open(int number, const char* path, int flags) {
    posix_spawn_file_actions_addopen(&files_, number, path, flags, S_IRUSR | S_IWUSR);
  }
  void pass(const Descriptor& file, int number) { posix_spawn_file_actions_adddup2(&files_, file.number(), number); }
  void lead_a_process_group() { posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETPGROUP); }

  pid_t start(std::vector<std::string> argv, std::string variable) {
    std::vector<char*> words;
    words.reserve(argv.size() + 1);
    for (std::string& word : argv) words.push_back(word.data());
    words.push_back(nullptr);

    const std::string name = variable.substr(0, variable.find('=') + 1);
    std::vector<char*> environment;
    for (char** entry = environ; *entry != nullptr; ++entry) {
      if (name.empty() || !std::string_view(*entry).starts_with(name)) environment.push_back(*entry);
    }
    if (!name.empty()) environment.push_back(variable.data());
    environment.push_back(nullptr);

    pid_t child = 0;
    const int error = posix_spawnp(&child, argv.at(0).c_str(), &files_, &attributes_, words.data(), environment.data());
    if (error != 0) throw UsageError("cannot run '" + argv[0] + "': " + std::generic_category().message(error));
    return child;
  }

 private:
  posix_spawn_file_actions_t files_{};
  posix_spawnattr_t attributes_{};
};

int wait_for(pid_t child) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace

Descriptor::Descriptor(int number, const char* call) : number_(number) {
  if (number < 0) throw std::system_error(errno, std::generic_category(), call);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Finished run_and_capture(const std::vector<std::string>& argv, const std::string& variable) {
  Pipe pipe;
  Launch launch;
  launch.open(STDIN_FILENO, "/dev/null", O_RDONLY);
  launch.pass(pipe.in, STDOUT_FILENO);
  launch.pass(pipe.in, STDERR_FILENO);
  const pid_t child = launch.start(argv, variable);
  pipe.in = {};

  std::string output;
  std::array<char, 1U << 14U> buffer{};
  for (;;) {
    const auto size = TEMP_FAILURE_RETRY(read(pipe.out.number(), buffer.data(), buffer.size()));
    if (size <= 0) return {wait_for(child), std::move(output)};
    output.append(buffer.data(), static_cast<std::size_t>(size));
  }
}

void run_on_terminal(const std::vector<std::string>& argv, const std::string& variable) {
  wait_for(Launch().start(argv, variable));
}

Job::Job(const std::vector<std::string>& argv, const std::string& variable, const std::filesystem::path& errors) {
  Pipe lifeline;
  Launch launch;
  launch.open(STDIN_FILENO, "/dev/null", O_RDONLY);
  launch.open(STDOUT_FILENO, "/dev/null", O_WRONLY);
  launch.open(STDERR_FILENO, errors.c_str(), O_WRONLY | O_CREAT | O_TRUNC);
  launch.pass(lifeline.out, lifeline.out.number());
  launch.lead_a_process_group();
  leader_ = launch.start(argv, variable);

  // The job holds one end of a pipe. When our end closes, however we die, the kernel signals the job's whole group.
  fcntl(lifeline.out.number(), F_SETOWN, -leader_);
  fcntl(lifeline.out.number(), F_SETSIG, SIGKILL);
  fcntl(lifeline.out.number(), F_SETFL, O_ASYNC);
  lifeline_ = std::move(lifeline.in);
  exit_ = Descriptor(static_cast<int>(syscall(SYS_pidfd_open, leader_, 0)), "pidfd_open");
}

bool Job::ends_within(std::chrono::milliseconds time) const {
  pollfd event{.fd = exit_.number(), .events = POLLIN, .revents = 0};
  return poll(&event, 1, static_cast<int>(time.count())) > 0;
}

int Job::finish() {
  if (!status_) {
    kill(-leader_, SIGKILL);  // The leader is not yet reaped, so the group's number is still ours.
    status_ = wait_for(leader_);
  }
  return *status_;
}

}  // namespace fencepost::checker
