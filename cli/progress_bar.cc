#include "cli/progress_bar.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace semscene::cli {
namespace {

constexpr std::string_view kWipeLine = "\r\x1b[K";

std::string Duration(size_t seconds) {
  if (seconds < 3600) return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
  return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

size_t TerminalColumns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Progress ProgressBar::callback() {
  if (isatty(STDERR_FILENO) == 0) return {};
  return [this](std::string_view stage, size_t done, size_t total) { Draw(stage, done, total); };
}

void ProgressBar::Clear() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(visible_, false)) fmt::print(stderr, "{}", kWipeLine);
  drawn_ = {};
}

void ProgressBar::Draw(std::string_view stage, size_t done, size_t total) {
  const std::lock_guard lock(mutex_);
  const Clock::time_point now = Clock::now();
  if (stage != stage_) {
    stage_ = stage;
    started_ = now;
    done_at_start_ = done;
  } else if (now - drawn_ < std::chrono::milliseconds(100)) {
    return;
  }
  drawn_ = now;

  std::string line = fmt::format("{} {}", stage, done);
  if (total > 0) {
    constexpr size_t kWidth = 20;
    line =
        fmt::format("{} [{:<{}}] {}/{}", stage,
                    std::string(kWidth * std::min(done, total) / total, '#'), kWidth, done, total);
  }
  const double seconds = std::chrono::duration<double>(now - started_).count();
  if (seconds >= 1 && done > done_at_start_) {
    const double rate = (done - done_at_start_) / seconds;
    if (rate >= 10) line += fmt::format(", {:.0f}/s", rate);
    if (total > done) line += fmt::format(", {} left", Duration((total - done) / rate));
  }
  fmt::print(stderr, "{}{}", kWipeLine, line.substr(0, TerminalColumns() - 1));
  visible_ = true;
}

}  // namespace semscene::cli
