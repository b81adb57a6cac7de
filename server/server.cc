#include "server/server.h"

#include <malloc.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <optional>

#include "server/access.h"
#include "server/connection_limit.h"
#include "server/grpc_port.h"
#include "server/http_port.h"
#include "server/listener.h"
#include "server/process_memory.h"
#include "server/service.h"

namespace semscene {
namespace {

constexpr auto kFileCheckInterval = std::chrono::milliseconds(250);
// With the default drain delay, this fits in the 30 s that Kubernetes gives.
constexpr auto kTimeToFinish = std::chrono::seconds(20);
constexpr auto kStallWhileStopping = std::chrono::seconds(2);
constexpr size_t kMaxConnectionsPerPort = 4096;

std::unique_ptr<Listener> Listen(const std::string& address, const char* flag,
                                 const Access& access) {
  if (address.empty()) return nullptr;
  return std::make_unique<Listener>(address, flag, access.local_only());
}

}  // namespace

// In the order of starting: what is quick to refuse comes before the models are loaded.
struct Server::Parts {
  explicit Parts(const ServerOptions& options)
      : access(options.access),
        grpc_listener(Listen(options.listen, "--listen", access)),
        http_listener(Listen(options.http, "--http", access)),
        service(options),
        grpc(options, service, access) {}

  void RefreshFiles() {
    const bool force = reload_wanted.exchange(false);
    access.Refresh(force, service.metrics());
    service.models().Refresh(force);
  }

  Access access;
  std::unique_ptr<Listener> grpc_listener;
  std::unique_ptr<Listener> http_listener;
  Service service;
  std::optional<ConnectionLimit> grpc_connection_limit;
  std::optional<ConnectionLimit> http_connection_limit;
  GrpcPort grpc;
  std::optional<HttpPort> http;
  std::string address;
  std::string http_address;
  bool is_public = false;
  HeapTrimmer heap_trimmer;
  std::atomic<bool> reload_wanted = false;
  std::optional<Ticker> upload_watcher;
  std::optional<Ticker> housekeeper;
};

Server::Server(const ServerOptions& options) : parts_(std::make_unique<Parts>(options)) {
  Parts& parts = *parts_;
  if (!parts.grpc_listener) return;
  // Left to adapt, malloc would keep up to 64 MB for each thread that has freed a large request.
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
  parts.upload_watcher.emplace([&parts, stall = ToDuration(options.stall_seconds)] {
    parts.service.refusals().SendDue();
    const bool stopping = parts.service.stopping.stop_requested();
    const RequestMemory& memory = parts.service.memory();
    const size_t used_bytes = memory.whole() + parts.service.uploads().total_http_bytes();
    parts.grpc.ResizeBufferQuota(memory.limit() - std::min(memory.limit(), used_bytes));
    return parts.service.uploads().Sweep(stopping ? kStallWhileStopping : stall);
  });
  parts.housekeeper.emplace([&parts] {
    parts.RefreshFiles();
    parts.heap_trimmer.TrimIfNeeded();
    return kFileCheckInterval;
  });
  parts.is_public = !parts.grpc_listener->is_loopback() ||
                    (parts.http_listener && !parts.http_listener->is_loopback());
  if (parts.is_public && parts.access.needs_token() && !parts.access.uses_tls()) {
    spdlog::warn("without --tls-cert and --tls-key, the token crosses the network in the clear");
  }
  const size_t max_connections = std::clamp<size_t>(
      RaiseFileDescriptorLimit() / (parts.http_listener ? 2 : 1), 1, kMaxConnectionsPerPort);
  parts.grpc_connection_limit.emplace("grpc", max_connections, parts.service.metrics());
  if (parts.http_listener) {
    parts.http_connection_limit.emplace("http", max_connections, parts.service.metrics());
    parts.http.emplace(options, parts.service, parts.access, *parts.http_connection_limit);
    parts.http_listener->Start(*parts.http_connection_limit,
                               std::bind_front(&HttpPort::Serve, &*parts.http));
    parts.http_address = parts.http_listener->address();
    spdlog::info("serving HTTP at {}://{}", parts.access.uses_tls() ? "https" : "http",
                 parts.http_address);
  }
  parts.grpc_listener->Start(*parts.grpc_connection_limit,
                             std::bind_front(&GrpcPort::Serve, &parts.grpc));
  parts.address = parts.grpc_listener->address();
  spdlog::info("listening on {} with {} worker{}", parts.address, options.workers,
               options.workers == 1 ? "" : "s");
}

// NOLINTNEXTLINE(bugprone-exception-escape): Asio throws only for an executor that we do not use.
Server::~Server() {
  Drain();
  parts_->grpc_listener.reset();
  parts_->http_listener.reset();
  parts_->service.stopping.request_stop();
  const Clock::time_point deadline = Clock::now() + kTimeToFinish;
  parts_->grpc.Stop(deadline);
  if (parts_->http) parts_->http->Stop(deadline);
}

const std::string& Server::address() const { return parts_->address; }

const std::string& Server::http_address() const { return parts_->http_address; }

bool Server::is_public() const { return parts_->is_public; }

std::shared_ptr<grpc::Channel> Server::InProcessChannel() {
  return parts_->grpc.InProcessChannel();
}

void Server::Reload() {
  parts_->reload_wanted = true;
  if (parts_->housekeeper) parts_->housekeeper->Wake();
}

void Server::Drain() { parts_->service.draining.request_stop(); }

}  // namespace semscene
