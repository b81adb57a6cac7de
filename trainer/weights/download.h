#pragma once

#include <cstddef>
#include <string>

#include "base/progress.h"

namespace semscene {

// Empty members mean no token, and the system's certificate authorities.
struct DownloadCredentials {
  // Sent only to the scheme, host and port of the URL, and only if the URL has no user name.
  std::string bearer_token;
  std::string ca_certificates;  // In PEM format.
  std::string ca_directories;   // Hashed as OpenSSL expects, and separated by ':'.
};

// Returns the body at an HTTP or HTTPS `url`, following redirects. After a transient failure it
// waits, as long as Retry-After asks, and resumes with a Range request. Throws after five attempts
// without progress, or if the body exceeds `expected_size` bytes. Errors do not contain `url`.
// Their code is kUnauthenticated if the server refuses the client, kForbidden if the client does
// not trust the server, and otherwise kUnavailable.
std::string Download(const std::string& url, size_t expected_size,
                     const DownloadCredentials& credentials, const Progress& progress);

}  // namespace semscene
