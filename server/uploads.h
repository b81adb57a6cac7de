#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>
#include <vector>

#include "server/call.h"
#include "server/memory.h"
#include "server/ticker.h"

namespace semscene {

// Watches requests that are still arriving, and ends those that are too large, have stalled, or do
// not fit in memory. An upload waits for no slot and holds no worker, so it delays nobody.
//
// gRPC shows nothing of a message, not even its length, until it has all of it. So this asks the
// kernel how many bytes each connection has received, and takes off those of the finished requests.
// Thread-safe.
class Uploads {
 public:
  explicit Uploads(RequestMemory& memory) : memory_(memory) {}

  // `may_idle` is for a stream, whose next message need not come soon.
  void Begin(std::shared_ptr<Call> call, size_t limit, bool may_idle);

  // `bytes` is the request's size, or its limit if it broke off. False if it has been refused.
  bool End(const Call& call, size_t bytes);

  // Call it when a request on `connection` ends without having been read, so that its bytes are not
  // attributed to another.
  void DiscardReceivedBytes(Connection& connection);

  // Records the memory allocated for the HTTP upload on `connection`. Returns false if other
  // requests are far enough over the limit that this one must be rejected without awaiting Sweep().
  bool SetHttpUploadBytes(Connection& connection, size_t byte_count);
  size_t total_http_bytes() const { return total_http_bytes_; }

  // Measures and refuses. Returns how soon it should run again.
  Clock::duration Sweep(Clock::duration stall_timeout);

 private:
  struct Upload {
    std::shared_ptr<Call> call;
    size_t limit;
    bool may_idle;
    Clock::time_point began;
    size_t share = 1;  // In proportion to how much of its connection's bytes are thought to be its.
  };

  // A connection that has uploads.
  struct Link {
    std::vector<Upload> uploads;  // Oldest first.
    uint64_t received = 0;
    uint64_t settled = 0;  // Bytes received that belong to none of them.
    size_t held = 0;
    size_t held_at_progress = 0;
    Clock::time_point progressed;
    size_t http_bytes = 0;

    // Exact for HTTP, and an estimate for gRPC.
    size_t GetMemoryBytes() const {
      if (uploads.empty()) return 0;
      return http_bytes > 0 ? http_bytes : held;
    }
  };

  using Ended = std::vector<std::pair<std::shared_ptr<Call>, Error>>;

  static void Measure(const Connection& connection, Link& link, Clock::time_point now);
  static void RefuseNewest(Link& link, size_t count, const Error& error, Ended& ended);
  static void RefuseFaulty(Link& link, Clock::time_point stalled_before, Ended& ended);
  size_t Shed(Clock::time_point now, Ended& ended);

  RequestMemory& memory_;
  std::atomic<size_t> total_http_bytes_ = 0;
  std::mutex mutex_;
  std::unordered_map<const Connection*, Link> links_;
};

}  // namespace semscene
