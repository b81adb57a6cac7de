#include "server/connection_limit.h"

#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <utility>

namespace semscene {
namespace {

constexpr size_t kReservedDescriptorCount = 32;
constexpr auto kDropWarningInterval = std::chrono::seconds(10);
// A scan makes a system call for each socket, so one that finds none closed is not repeated at
// once.
constexpr auto kClosedSocketScanInterval = std::chrono::milliseconds(10);

}  // namespace

uint64_t GetSocketCookie(int descriptor) {
  uint64_t cookie = 0;
  socklen_t size = sizeof cookie;
  getsockopt(descriptor, SOL_SOCKET, SO_COOKIE, &cookie, &size);
  return cookie;
}

size_t RaiseFileDescriptorLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  const size_t unavailable_count =
      kReservedDescriptorCount +
      std::ranges::distance(std::filesystem::directory_iterator("/proc/self/fd"));
  return limit.rlim_cur - std::min<size_t>(limit.rlim_cur, unavailable_count);
}

ConnectionLimit::ConnectionLimit(const std::string& port_name, size_t max_connections,
                                 Metrics& metrics)
    : port_name_(port_name),
      max_connections_(max_connections),
      dropped_counter_(metrics.dropped_connections.Add({{"port", port_name}})) {}

bool ConnectionLimit::TryAdd(int socket) {
  std::unique_lock lock(mutex_);
  cookie_by_socket_.erase(socket);
  if (cookie_by_socket_.size() >= max_connections_ && Clock::now() >= next_scan_time_) {
    const size_t closed_count = std::erase_if(cookie_by_socket_, [](const auto& entry) {
      return GetSocketCookie(entry.first) != entry.second;
    });
    if (closed_count == 0) next_scan_time_ = Clock::now() + kClosedSocketScanInterval;
  }
  if (cookie_by_socket_.size() < max_connections_) {
    cookie_by_socket_[socket] = GetSocketCookie(socket);
    return true;
  }
  lock.unlock();
  RecordDrop();
  return false;
}

void ConnectionLimit::RecordDrop() {
  dropped_counter_.Increment();
  const std::lock_guard lock(mutex_);
  if (Clock::now() < next_warning_time_) return;
  next_warning_time_ = Clock::now() + kDropWarningInterval;
  spdlog::warn("the {} port reached its limit of {} connections; {:.0f} dropped since startup",
               port_name_, max_connections_, dropped_counter_.Value());
}

}  // namespace semscene
