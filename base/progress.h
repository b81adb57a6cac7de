#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <string_view>

namespace semscene {

// Told how far a stage of long work has come; `total` is 0 while it is unknown. May be empty, and
// may be called from several threads at once.
using Progress = std::function<void(std::string_view stage, size_t done, size_t total)>;

// Counts the steps of one stage for a Progress. Thread-safe.
class Stage {
 public:
  Stage(const Progress& progress, std::string_view name, size_t total)
      : progress_(progress), name_(name), total_(total) {
    if (progress_) progress_(name_, 0, total_);
  }

  void Step() {
    if (progress_) progress_(name_, ++done_, total_);
  }

 private:
  const Progress& progress_;
  std::string_view name_;
  size_t total_;
  std::atomic<size_t> done_ = 0;
};

}  // namespace semscene
