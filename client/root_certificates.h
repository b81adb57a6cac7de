#pragma once

#include <string>

namespace semscene {

// Returns the PEM root certificates that OpenSSL would trust, given $SSL_CERT_FILE and
// $SSL_CERT_DIR (a list with colons), which gRPC ignores. As in OpenSSL, the system's roots are
// included unless both are set. Returns "", for gRPC's default roots, if neither is set.
// Throws if $SSL_CERT_FILE is unreadable or contains no certificate.
std::string ReadRootCertificatesFromEnvironment();

}  // namespace semscene
