// The two budgets that bound the server's memory.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>

#include "base/error.h"
#include "base/limits.h"

namespace semscene {

// A whole request: an image, with room for a mask and the rest.
inline constexpr size_t kMaxRequestBytes = kMaxImageBytes + (size_t{1} << 20);

Error RequestTooLarge(size_t limit);
Error OutOfRequestMemory();

// Gives its bytes back to a budget when it is destroyed.
template <typename Budget>
struct ReturnBytes {
  size_t bytes = 0;
  void operator()(Budget* budget) const { budget->Release(bytes); }
};

// The bytes of requests, from their first byte's arrival until they are answered. Thread-safe.
class RequestMemory {
 public:
  using Hold = std::unique_ptr<RequestMemory, ReturnBytes<RequestMemory>>;

  explicit RequestMemory(size_t limit) : limit_(limit) {}

  // Whether Take() is likely to succeed once a request of this size has arrived.
  bool WillFit(size_t bytes) const;
  // Throws if a whole request may not join the others. Large ones stop further short of the limit,
  // which leaves room for small ones and for those that are still arriving.
  Hold Take(size_t bytes);
  void Release(size_t bytes) { whole_ -= bytes; }

  // The bytes of unfinished uploads, as last measured.
  void set_arriving(size_t bytes) { arriving_ = bytes; }

  size_t limit() const { return limit_; }
  size_t whole() const { return whole_; }
  size_t used() const { return whole_ + arriving_; }

 private:
  bool Fits(size_t held_bytes, size_t bytes, size_t ceiling_if_large) const;

  size_t limit_;
  std::atomic<size_t> whole_ = 0;
  std::atomic<size_t> arriving_ = 0;
};

// What decoders need while they run. Thread-safe.
class DecodeMemory {
 public:
  using Hold = std::unique_ptr<DecodeMemory, ReturnBytes<DecodeMemory>>;

  explicit DecodeMemory(size_t limit) : limit_(limit) {}

  // Waits its turn, and then until the bytes are free. More than the whole budget is granted when
  // nothing else is held. An ordinary photo's few bytes are not counted, so it never waits.
  Hold Take(size_t bytes);
  void Release(size_t bytes);

 private:
  size_t limit_;
  std::mutex turn_;
  std::mutex mutex_;
  std::condition_variable released_;
  size_t used_ = 0;
};

}  // namespace semscene
