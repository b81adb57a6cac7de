#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <stop_token>

namespace semscene {

// Bounds the total size of the images that a job's connections hold. Thread-safe.
class ByteBudget {
 public:
  struct ReservationDeleter {
    size_t byte_count;
    void operator()(ByteBudget* budget) const {
      const std::lock_guard lock(budget->mutex_);
      budget->reserved_bytes_ -= byte_count;
      budget->released_.notify_all();
    }
  };
  // Returns its bytes when destroyed. The budget must outlive it.
  using Reservation = std::unique_ptr<ByteBudget, ReservationDeleter>;

  explicit ByteBudget(size_t limit) : limit_(limit) {}

  // Waits until fewer than `limit` bytes are reserved, then reserves `byte_count`, so the total
  // exceeds `limit` by at most one image. Returns null at `deadline` or when `stop` is requested.
  Reservation Reserve(size_t byte_count, const std::stop_token& stop,
                      std::chrono::steady_clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    if (!released_.wait_until(lock, stop, deadline, [&] { return reserved_bytes_ < limit_; })) {
      return nullptr;
    }
    reserved_bytes_ += byte_count;
    return {this, {byte_count}};
  }

 private:
  size_t limit_;
  std::mutex mutex_;
  std::condition_variable_any released_;
  size_t reserved_bytes_ = 0;
};

}  // namespace semscene
