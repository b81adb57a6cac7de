#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "server/file_watch.h"
#include "server/metrics.h"
#include "server/options.h"
#include "server/tls.h"

namespace semscene {

// The tokens and certificates in force, which both ports share. Thread-safe.
class Access {
 public:
  // Throws if the options do not go together, or a file is unusable.
  explicit Access(const AccessOptions& options);

  bool needs_token() const { return !options_.token_file.empty(); }
  bool needs_certificate() const { return !options_.tls_client_ca.empty(); }
  bool uses_tls() const { return !options_.tls_cert.empty(); }
  // Whether only being on this machine makes a caller welcome.
  bool local_only() const {
    return !needs_token() && !needs_certificate() && !options_.allow_anonymous;
  }

  // Why a caller with this `authorization` header is turned away, if it is.
  std::optional<Error> CheckToken(std::string_view authorization) const;

  // Null without TLS.
  std::shared_ptr<const TlsIdentity> tls() const;

  // Reads the files that have changed, or with `force` all. A bad one is logged, and leaves things
  // as they were. One thread at a time.
  void Refresh(bool force, Metrics& metrics);

 private:
  void LoadTokens();
  void LoadTls();

  AccessOptions options_;
  FileWatch token_watch_;
  FileWatch tls_watch_;
  mutable std::mutex mutex_;
  std::vector<std::string> tokens_;
  std::shared_ptr<const TlsIdentity> tls_;
};

}  // namespace semscene
