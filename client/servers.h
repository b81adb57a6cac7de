// From what a user calls the servers to the addresses behind those names.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/client.h"

namespace semscene {

// One address of a server.
struct Endpoint {
  std::string server;  // HOST:PORT, as named.
  std::string address;
  // A new connection each time. Throws if the server's name has no address.
  std::function<Client()> connect;
  // The limit on images that were sent here and have no response yet. A server in this process
  // needs one, because it has neither flow control nor a memory limit.
  size_t max_in_flight_bytes = SIZE_MAX;

  // For messages.
  std::string Name() const { return server == address ? server : server + " (" + address + ")"; }
};

// The endpoints there are now. A long job asks again and again, as servers come and go.
using Servers = std::function<std::vector<Endpoint>()>;

struct Credentials {
  std::optional<Tls> tls;
  std::string token;
  // Whether the token may leave this machine without TLS.
  bool token_in_clear = false;

  // Whether it would, without that leave, on a connection to this resolved address.
  bool WouldExposeToken(std::string_view address) const;
};

// Every address of each HOST[:PORT] or unix:PATH. Throws if one is written wrongly.
Servers NamedServers(const std::vector<std::string>& names, const Credentials& credentials);

struct Contact {
  Client client;
  v1::ModelInfo model;
};

// The first endpoint that serves `model`, or any model if that is empty. Waits a few seconds for
// one that is starting, then throws with what is wrong with each.
Contact FirstContact(const Servers& servers, const std::string& model);

// Whether the server itself turned a call down, as it would again: a wrong token, say.
bool IsRefusal(int status_code);

}  // namespace semscene
