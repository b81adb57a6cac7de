#include "cli/standard_streams.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <ctime>

#include "base/file.h"

namespace semscene::cli {
namespace {

ssize_t WriteStandardError(void* /*cookie*/, const char* data, size_t size) {
  sigset_t sigpipe;
  sigemptyset(&sigpipe);
  sigaddset(&sigpipe, SIGPIPE);
  sigset_t previous_mask;
  pthread_sigmask(SIG_BLOCK, &sigpipe, &previous_mask);
  if (!WriteAll(STDERR_FILENO, {data, size})) {
    const timespec no_timeout{};
    sigtimedwait(&sigpipe, nullptr, &no_timeout);  // Discards a pending SIGPIPE.
  }
  pthread_sigmask(SIG_SETMASK, &previous_mask, nullptr);
  return size;
}

}  // namespace

void ReserveStandardDescriptors() {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // open() returns the lowest free number.
    if (fcntl(fd, F_GETFD) < 0) open("/dev/null", fd == STDOUT_FILENO ? O_RDONLY : O_WRONLY);
  }
}

void IgnoreStandardErrorFailures() {
  stderr = fopencookie(nullptr, "w", {.write = WriteStandardError});
  std::setvbuf(stderr, nullptr, _IONBF, 0);
}

}  // namespace semscene::cli
