#pragma once

#include <memory>
#include <string>

#include "server/options.h"

namespace grpc {
class Channel;
}

namespace semscene {

// Serves from when it is made until it is destroyed, which lets calls under way finish.
class Server {
 public:
  // Throws if a file cannot be loaded, or an address cannot or must not be used.
  explicit Server(const ServerOptions& options);
  ~Server();

  // As `listen` and `http`, with the ports that were really bound.
  const std::string& address() const;
  const std::string& http_address() const;

  // Whether other machines can reach either port.
  bool is_public() const;

  // Only for a server whose `listen` is empty; any other rejects the channel's calls.
  std::shared_ptr<grpc::Channel> InProcessChannel();

  // Soon reads the models, tokens and certificates again, whether or not they seem changed.
  void Reload();

  // Reports "not ready" from now on, and goes on serving.
  void Drain();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace semscene
