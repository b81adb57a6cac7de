#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>

#include "server/options.h"

namespace semscene {

// A certificate and its key that are known to work, as PEM for gRPC and as a context for HTTP.
struct TlsIdentity {
  std::string chain;
  std::string key;
  std::string client_ca;  // Empty if callers need no certificate.
  // It checks a client's certificate but does not insist on one, because probes have none.
  std::shared_ptr<SSL_CTX> context;
};

// Throws, naming the file, if one cannot be used or the key is not the certificate's.
TlsIdentity ReadTlsIdentity(const AccessOptions& options);

}  // namespace semscene
