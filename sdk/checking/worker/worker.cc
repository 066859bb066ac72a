#include "sdk/checking/worker/worker.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "sdk/core/errors.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

class Worker {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { stop(); }

  // For one that is waiting for a request.
  void let_exit() {
    constexpr int kMilliseconds = 10'000;
    pollfd closed{socket_, POLLIN, 0};
    if (socket_ >= 0 && owner_ == getpid() && shutdown(socket_, SHUT_WR) == 0)
      poll(&closed, 1, kMilliseconds);
    stop();
  }

  // Starts the process, unless this very process has one that is waiting.
  int socket() {
    pollfd spoke{socket_, POLLIN, 0};
    if (socket_ < 0 || owner_ != getpid() || poll(&spoke, 1, 0) > 0) start();
    return socket_;
  }

  // Gives its status, if it had ended by itself.
  int stop() {
    int status = 0;
    if (socket_ >= 0 && owner_ == getpid()) {
      kill(process_, SIGKILL);
      TEMP_FAILURE_RETRY(waitpid(process_, &status, 0));
    }
    if (socket_ >= 0) close(std::exchange(socket_, -1));
    return status;
  }

 private:
  void start() {
    stop();
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) refuse(errno);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], kWorkerSocket);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    std::string program = runtime_directory() / "opwright_worker";
    char* arguments[] = {program.data(), nullptr};
    const int error =
        posix_spawn(&process_, program.c_str(), &actions, nullptr, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error != 0) {
      close(ends[0]);
      refuse(error);
    }
    socket_ = ends[0];
    owner_ = getpid();
  }

  [[noreturn]] static void refuse(int error) {
    fail(OW_ERROR_RUNTIME, "cannot start opwright_worker in '", runtime_directory().native(),
         "': ", std::strerror(error));
  }

  int socket_ = -1;
  pid_t process_ = 0;
  pid_t owner_ = 0;
};

thread_local Worker worker;
thread_local bool lets_workers_exit = false;

void wait_for_reply(int socket, Deadline deadline, const std::function<void()>& while_waiting) try {
  constexpr int kMilliseconds = 50;
  spin_until_readable(socket);
  for (pollfd spoke{socket, POLLIN, 0};
       poll(&spoke, 1, kMilliseconds) <= 0 && Deadline::clock::now() < deadline;) {
    if (while_waiting) while_waiting();
  }
} catch (...) {
  worker.stop();
  throw;
}

Reply exchange(const std::string& request, std::chrono::duration<double> timeout,
               const std::function<void()>& while_waiting) {
  const int socket = worker.socket();
  std::string bytes;
  Transfer result = send_frame(socket, request);
  const auto allowed = std::chrono::duration_cast<Deadline::duration>(
      std::min(timeout, std::chrono::duration<double>(1e7)));
  for (bool is_timed = true; result == Transfer::kDone; is_timed = !is_timed) {
    const Deadline deadline = is_timed ? Deadline::clock::now() + allowed : Deadline::max();
    wait_for_reply(socket, deadline, while_waiting);
    try {
      result = receive_frame(socket, bytes, deadline);
      if (result == Transfer::kDone && !bytes.empty()) return decode_reply(bytes);
    } catch (const std::exception& error) {
      return {.fault = Fault::kCrash,
              .message = concat("the kernel corrupted its process: ", error.what())};
    }
  }
  const int status = worker.stop();
  if (result == Transfer::kLate) {
    return {.fault = Fault::kHang,
            .message = concat("the kernel had not returned after ",
                              static_cast<float>(timeout.count()), " s")};
  }
  return {
      .fault = Fault::kCrash,
      .message = WIFSIGNALED(status)
                     ? concat("the kernel died of a signal: ", strsignal(WTERMSIG(status)))
                     : concat("the kernel ended its process, with status ", WEXITSTATUS(status))};
}

}  // namespace

Reply call_in_worker(const Request& request, std::chrono::duration<double> timeout,
                     const std::function<void()>& while_waiting) {
  Reply reply = exchange(encode(request), timeout, while_waiting);
  if (reply.fault == Fault::kRaised && reply.error_kind == 0)
    fail(OW_ERROR_RUNTIME, "in the checker's worker: ", reply.message);
  if (reply.fault && *reply.fault <= Fault::kHang) worker.stop();
  return reply;
}

void retire_worker() {
  if (lets_workers_exit) worker.let_exit();
  worker.stop();
}

void let_worker_exit() {
  lets_workers_exit = true;
  worker.let_exit();
}

}  // namespace opwright::sdk
