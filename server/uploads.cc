#include "server/uploads.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstdint>
#include <tuple>

#include "server/flow_control.h"

namespace semscene {
namespace {

using std::chrono_literals::operator""ms;

constexpr size_t kLargeUploadBytes = size_t{1} << 20;
// How far uploads may exceed the limit between two sweeps, which choose better what to reject.
constexpr size_t kSweepMarginBytes = size_t{16} << 20;
// Below this, a connection may have received only headers and pings, as an idle stream has.
constexpr size_t kMinShedBytes = size_t{8} << 10;
// Less than this is no sign of life: a byte now and then must not keep an upload going.
constexpr size_t kProgressBytes = size_t{16} << 10;

uint64_t BytesReceived(int socket) {
  // glibc's struct stops short of the kernel's, whose header cannot be included beside glibc's.
  struct {
    char start[128];
    uint64_t tcpi_bytes_received;
  } info{};
  socklen_t size = sizeof info;
  getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size);
  return info.tcpi_bytes_received;
}

// With its headers and the framing of HTTP/2 and TLS.
size_t BytesOnTheWire(size_t bytes) { return bytes + bytes / 128 + 1024; }

}  // namespace

void Uploads::Begin(std::shared_ptr<Call> call, size_t limit, bool may_idle) {
  const Connection* connection = call->connection().get();
  if (connection->socket < 0) return;
  const Clock::time_point now = Clock::now();
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = links_.try_emplace(connection);
  Link& link = entry->second;
  if (is_new) {
    link.settled = link.received = connection->completed_bytes;
    link.progressed = now;
  }
  link.uploads.push_back({std::move(call), limit, may_idle, now});
}

bool Uploads::End(const Call& call, size_t bytes) {
  if (call.connection()->socket < 0) return true;
  const std::lock_guard lock(mutex_);
  const auto entry = links_.find(call.connection().get());
  if (entry == links_.end()) return false;
  Link& link = entry->second;
  if (!std::erase_if(link.uploads, [&](const Upload& one) { return one.call.get() == &call; })) {
    return false;
  }
  link.settled += BytesOnTheWire(bytes);
  if (link.uploads.empty()) {
    links_.erase(entry);
    call.connection()->completed_bytes = BytesReceived(call.connection()->socket);
  }
  return true;
}

void Uploads::DiscardReceivedBytes(Connection& connection) {
  if (connection.socket < 0) return;
  const std::lock_guard lock(mutex_);
  connection.completed_bytes = BytesReceived(connection.socket);
  if (const auto entry = links_.find(&connection); entry != links_.end()) {
    // This may also discard bytes of other uploads, which must not then look stalled.
    entry->second.settled += kMaxWindowBytes;
    entry->second.progressed = Clock::now();
  }
}

bool Uploads::SetHttpUploadBytes(Connection& connection, size_t byte_count) {
  const size_t total = total_http_bytes_ +=
      byte_count - connection.http_upload_bytes.exchange(byte_count);
  return total - byte_count + memory_.whole() <= memory_.limit() + kSweepMarginBytes;
}

Clock::duration Uploads::Sweep(Clock::duration stall_timeout) {
  Ended ended;
  std::unique_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  bool moving = false;
  for (auto& [connection, link] : links_) {
    Measure(*connection, link, now);
    moving = moving || (link.progressed == now && link.held > kLargeUploadBytes);
    RefuseFaulty(link, now - stall_timeout, ended);
  }
  memory_.set_arriving(Shed(now, ended));
  std::erase_if(links_, [](const auto& entry) { return entry.second.uploads.empty(); });
  lock.unlock();
  for (const auto& [call, error] : ended) call->Refuse(error);
  return moving ? 5ms : 25ms;
}

void Uploads::Measure(const Connection& connection, Link& link, Clock::time_point now) {
  link.http_bytes = connection.http_upload_bytes;
  const uint64_t received = std::max(BytesReceived(connection.socket), link.received);
  // HTTP/2 divides a connection about evenly among the calls that are being read.
  for (Upload& upload : link.uploads)
    upload.share += (received - link.received) / link.uploads.size();
  link.received = received;
  link.settled = std::min(link.settled, received);
  link.held = received - link.settled;
  if (link.held >= link.held_at_progress + kProgressBytes) link.progressed = now;
  if (link.progressed == now || link.held < link.held_at_progress) {
    link.held_at_progress = link.held;
  }
}

void Uploads::RefuseNewest(Link& link, size_t count, const Error& error, Ended& ended) {
  const auto shares = [&] {
    double sum = 0;
    for (const Upload& upload : link.uploads) sum += upload.share;
    return sum;
  };
  const double before = shares();
  const std::shared_ptr<Connection> connection = link.uploads.back().call->connection();
  for (; count > 0; --count) {
    ended.emplace_back(std::move(link.uploads.back().call), error);
    link.uploads.pop_back();
  }
  link.held *= shares() / before;
  link.settled = link.received - link.held;
  if (link.uploads.empty()) connection->completed_bytes = link.received;
}

void Uploads::RefuseFaulty(Link& link, Clock::time_point stalled_before, Ended& ended) {
  // The margin is for the kernel's buffers, and for calls that have ended or not yet begun.
  size_t allowed =
      link.uploads.front().call->connection()->open_calls * kMaxWindowBytes + (16 << 20);
  size_t limit = 0;
  for (const Upload& upload : link.uploads) {
    allowed += BytesOnTheWire(upload.limit);
    limit = std::max(limit, upload.limit);
  }
  if (link.held > allowed) RefuseNewest(link, link.uploads.size(), RequestTooLarge(limit), ended);

  const auto alive = [&](const Upload& upload) {
    return upload.may_idle || std::max(upload.began, link.progressed) >= stalled_before;
  };
  if (std::ranges::all_of(link.uploads, alive)) return;
  RefuseNewest(link, std::ranges::stable_partition(link.uploads, alive).size(),
               {ErrorCode::kTimedOut, "the request stopped arriving"}, ended);
}

size_t Uploads::Shed(Clock::time_point now, Ended& ended) {
  size_t total = 0;
  for (const auto& [connection, link] : links_) total += link.GetMemoryBytes();
  // Stalled uploads go first, then large ones. Among those the newest go, so that some finish.
  const auto rank = [&](const auto& entry) {
    const Link& link = entry.second;
    if (link.GetMemoryBytes() < kMinShedBytes) return std::tuple(false, false, false, now);
    return std::tuple(true, now - link.progressed > 1000ms, link.held > kLargeUploadBytes,
                      link.uploads.back().began);
  };
  while (total > 0 && total + memory_.whole() > memory_.limit()) {
    Link& link = std::ranges::max_element(links_, {}, rank)->second;
    if (link.GetMemoryBytes() < kMinShedBytes) break;
    total -= link.GetMemoryBytes();
    RefuseNewest(link, (link.uploads.size() + 3) / 4, OutOfRequestMemory(), ended);
    total += link.GetMemoryBytes();
  }
  return total;
}

}  // namespace semscene
