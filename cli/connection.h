#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/cores.h"
#include "cli/commands.h"
#include "client/servers.h"
#include "server/server.h"

namespace semscene::cli {

// Which servers and model `classify` and `explain` use.
struct ConnectionFlags {
  std::vector<std::string> servers;
  std::string model;
  int workers = UsableCores();
  std::string token_file;
  bool tls = false;
  bool no_tls = false;
  std::string tls_ca;
  std::string tls_cert;
  std::string tls_key;

  void Declare(CLI::App& command);
};

// The servers that the flags name, or one in this process.
class Connection {
 public:
  // Throws if no server can be reached that has the model.
  explicit Connection(const ConnectionFlags& flags);

  const Servers& servers() const { return servers_; }

  // The first server that has the model.
  const Client& client() const { return contact_.client; }
  const v1::ModelInfo& model() const { return contact_.model; }

 private:
  std::unique_ptr<Server> local_;
  Servers servers_;
  Contact contact_;
};

}  // namespace semscene::cli
