// Serves gRPC methods from completion queues of our own. gRPC 1.51's callback API costs several
// more thread switches a call, and its threads sleep for 100 ms after each idle second.
#pragma once

#include <grpcpp/server_builder.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

#include "server/access.h"
#include "server/rpc_call.h"

namespace semscene {

class RpcLoop {
 public:
  // Registers the methods, and a queue for each thread. With `is_in_process`, calls come from this
  // process and are exempt from the limits. Otherwise each must come from an added connection.
  RpcLoop(RpcMethods methods, Service& service, const Access& access, bool is_in_process,
          grpc::ServerBuilder& builder);
  // The server must have been shut down. Waits for the calls that are left.
  ~RpcLoop();

  // Call it once the server is built.
  void Start();

  // Tells of a socket before gRPC gets it, so that its calls can be traced to it.
  void AddConnection(int socket, const std::string& peer);

  // For when the service is stopping: ends the connections that have no call open. True if no call
  // is open at all.
  bool HangUpIdle();

 private:
  class MethodService;

  struct Socket {
    uint64_t cookie = 0;  // The kernel's name for it, which is never used again.
    std::shared_ptr<Connection> connection;
  };

  void Accept(MethodService& service, grpc::ServerCompletionQueue& queue);
  void Dispatch(const std::shared_ptr<RpcCall>& call);
  void Uncount(RpcCall& call);
  // Returns `unidentified_connection_` if no added connection has that peer.
  std::shared_ptr<Connection> FindConnection(const std::string& grpc_peer);

  RpcMethods methods_;
  Service& service_;
  const Access& access_;
  bool is_in_process_;
  std::vector<std::unique_ptr<MethodService>> services_;
  std::vector<std::unique_ptr<grpc::ServerCompletionQueue>> queues_;

  std::mutex mutex_;
  // gRPC does not tell when it closes a socket, so an entry stays until its number is used again.
  std::unordered_map<int, Socket> by_socket_;
  // Oldest first. Connections to different local addresses can have the same peer.
  std::unordered_map<std::string, std::vector<std::shared_ptr<Connection>>> by_peer_;
  std::shared_ptr<Connection> unidentified_connection_ = std::make_shared<Connection>();

  std::atomic<int> open_calls_ = 0;
  std::atomic<int> live_calls_ = 0;  // With those that await a caller.
  std::vector<std::jthread> threads_;
};

}  // namespace semscene
