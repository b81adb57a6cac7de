#pragma once

#include <memory>
#include <string>

#include "server/access.h"
#include "server/connection_limit.h"
#include "server/options.h"
#include "server/service.h"

namespace semscene {

// The HTTP/1.1 server. It is handed its connections, and none of them holds a thread.
class HttpPort {
 public:
  // Near `connection_limit` it closes idle connections, so that probes can still connect.
  HttpPort(const ServerOptions& options, Service& service, const Access& access,
           ConnectionLimit& connection_limit);
  // Call Stop() first.
  ~HttpPort();

  // Takes over a connected socket.
  void Serve(int socket, const std::string& peer);

  // Once the service is stopping, waits for the requests under way, up to the deadline.
  void Stop(Clock::time_point deadline);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace semscene
