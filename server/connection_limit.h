#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <unordered_map>

#include "server/metrics.h"

namespace semscene {

// Returns the kernel's identifier for the socket that `descriptor` refers to now, or 0 if it is no
// socket. Unlike a descriptor, an identifier is never reused.
uint64_t GetSocketCookie(int descriptor);

// Raises the process's descriptor limit as far as allowed. Returns how many more descriptors
// connections may use, leaving some for reloading files.
size_t RaiseFileDescriptorLimit();

// Limits the open connections of one port, and reports those dropped at the limit. Thread-safe.
class ConnectionLimit {
 public:
  // `port_name` is for the metric and the log.
  ConnectionLimit(const std::string& port_name, size_t max_connections, Metrics& metrics);

  // Counts `socket` until it is closed. Returns false, and records a drop, if the port is full.
  bool TryAdd(int socket);

  // Increments the metric, and logs a rate-limited warning.
  void RecordDrop();

  size_t max_connections() const { return max_connections_; }

 private:
  std::string port_name_;
  size_t max_connections_;
  prometheus::Counter& dropped_counter_;
  std::mutex mutex_;
  // gRPC does not report when it closes a socket, so this also holds closed ones until it is full.
  std::unordered_map<int, uint64_t> cookie_by_socket_;
  Clock::time_point next_scan_time_;
  Clock::time_point next_warning_time_;
};

}  // namespace semscene
