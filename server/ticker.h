#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace semscene {

using Clock = std::chrono::steady_clock;

inline Clock::duration ToDuration(double seconds) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

// Runs a chore over and over on a thread of its own, until it is destroyed.
class Ticker {
 public:
  // Returns how long to wait before its next run. Must not throw.
  using Chore = std::function<Clock::duration()>;

  explicit Ticker(Chore chore)
      : thread_([this, chore = std::move(chore)](const std::stop_token& stop) {
          while (!stop.stop_requested()) {
            const Clock::duration pause = chore();
            std::unique_lock lock(mutex_);
            woken_.wait_for(lock, stop, pause, [&] { return std::exchange(due_, false); });
          }
        }) {}

  // Cuts the wait short.
  void Wake() {
    const std::lock_guard lock(mutex_);
    due_ = true;
    woken_.notify_one();
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any woken_;
  bool due_ = false;
  std::jthread thread_;
};

}  // namespace semscene
