#pragma once

#include <chrono>
#include <mutex>
#include <string>

#include "base/progress.h"

namespace semscene::cli {

// Draws progress on one line of standard error, if that is a terminal. Thread-safe.
class ProgressBar {
 public:
  ~ProgressBar() { Clear(); }

  // Must not outlive the bar.
  Progress callback();

  // Wipes the line, so that something else can be printed.
  void Clear();

 private:
  using Clock = std::chrono::steady_clock;

  void Draw(std::string_view stage, size_t done, size_t total);

  std::mutex mutex_;
  std::string stage_;
  Clock::time_point started_;
  Clock::time_point drawn_;
  size_t done_at_start_ = 0;
  bool visible_ = false;
};

}  // namespace semscene::cli
