#pragma once

#include <memory>
#include <string>

#include "server/access.h"
#include "server/options.h"
#include "server/service.h"

namespace grpc {
class Channel;
class ResourceQuota;
class Server;
namespace experimental {
class ExternalConnectionAcceptor;
}
}  // namespace grpc

namespace semscene {

class RpcLoop;

// The gRPC server, with every gRPC service. It is handed its connections.
class GrpcPort {
 public:
  GrpcPort(const ServerOptions& options, Service& service, const Access& access);
  // Call Stop() first.
  ~GrpcPort();

  // Takes over a connected socket.
  void Serve(int socket, const std::string& peer);

  std::shared_ptr<grpc::Channel> InProcessChannel();

  // Limits gRPC's buffers to `free_request_bytes`, the request memory that is not in use outside
  // gRPC, plus kWindowBudgetBytes. Past that quota gRPC cancels calls with RESOURCE_EXHAUSTED.
  void ResizeBufferQuota(size_t free_request_bytes);

  // Once the service is stopping, closes each connection as its calls end. Those left at the
  // deadline are cancelled.
  void Stop(Clock::time_point deadline);

 private:
  std::unique_ptr<grpc::ResourceQuota> buffer_quota_;
  std::unique_ptr<RpcLoop> loop_;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace semscene
