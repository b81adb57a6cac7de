// What the server knows of a call and its connection, whichever protocol they speak.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "server/metrics.h"

namespace semscene {

struct Connection {
  int socket = -1;  // Not owned. Negative for a caller in this process.
  std::string peer;
  std::atomic<int> open_calls = 0;
  // The best guess at the next request's size, which gRPC does not tell before it has all arrived.
  std::atomic<size_t> last_request_bytes = 0;
  // For HTTP, the memory allocated for the upload in progress. Set through Uploads.
  std::atomic<size_t> http_upload_bytes = 0;
  // The socket's received byte count when its last upload ended. Guarded by the mutex of Uploads.
  uint64_t completed_bytes = 0;
};

// A method as the metrics and the log name it.
struct MethodRecord {
  MethodRecord(Metrics& metrics, const std::string& method)
      : name(method), calls(metrics.calls, {{"method", method}}) {}

  std::string name;
  CodeCounters calls;
};

// The header, in gRPC and HTTP alike, by which a caller names a call for the log.
inline constexpr char kRequestIdHeader[] = "x-request-id";

class Call {
 public:
  virtual ~Call() = default;

  // Why an answer is no longer wanted, if that is so. Called from any thread.
  virtual std::optional<Error> Abandoned() const = 0;

  // Ends a call whose request has not all been read, and frees what has. Called from any thread.
  virtual void Refuse(const Error& error) = 0;

  const std::shared_ptr<Connection>& connection() const { return connection_; }

  // The caller's own, or else one that is unique to this call.
  std::string RequestId() const;

 protected:
  // `request_id` may be empty.
  void Begin(std::shared_ptr<Connection> connection, std::string_view request_id);

  // Counts and logs the outcome.
  void Record(MethodRecord& method, int code, std::string_view message) const;

 private:
  std::shared_ptr<Connection> connection_;
  std::string request_id_;
  uint64_t serial_ = 0;
  Clock::time_point began_;
};

}  // namespace semscene
