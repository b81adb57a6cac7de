#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/cores.h"

namespace semscene {

// Who may call. The files are read again when they change.
struct AccessOptions {
  // A token on each line; callers send one as "authorization: Bearer TOKEN".
  std::filesystem::path token_file;
  // PEM files. The first two turn TLS on, and the third demands client certificates.
  std::filesystem::path tls_cert;
  std::filesystem::path tls_key;
  std::filesystem::path tls_client_ca;
  // Permits listening beyond loopback with neither a token nor client certificates.
  bool allow_anonymous = false;
};

struct ServerOptions {
  // The first answers requests that name no model.
  std::vector<std::filesystem::path> models;
  // HOST:PORT for gRPC; port 0 picks a free one. If empty, only InProcessChannel() reaches the
  // server, which then watches no files and refuses nothing as overload.
  std::string listen = "127.0.0.1:50051";
  // The same for HTTP. If empty, there is no HTTP port.
  std::string http;
  int workers = UsableCores();
  AccessOptions access;
  // Images that may await a worker. 0 means 128 for each worker, and at least 512.
  size_t max_queue = 0;
  // For requests that are arriving, waiting or being classified.
  size_t max_request_megabytes = 256;
  // After this, a connection is asked to make way for a new one. 0 means never.
  double max_connection_seconds = 300;
  // An upload that makes no progress for this long is ended.
  double stall_seconds = 30;
};

}  // namespace semscene
