#include "server/tls.h"

#include <boost/asio/ssl/context.hpp>

#include "base/error.h"
#include "base/file.h"

namespace semscene {

TlsIdentity ReadTlsIdentity(const AccessOptions& options) {
  using Context = boost::asio::ssl::context;
  const auto context = std::make_shared<Context>(Context::tls_server);
  SSL_CTX* handle = context->native_handle();
  SSL_CTX_set_min_proto_version(handle, TLS1_2_VERSION);
  // Otherwise OpenSSL would ask for an encrypted key's password on the terminal.
  context->set_password_callback([](size_t, Context::password_purpose) { return ""; });

  const auto load = [](const std::filesystem::path& file, const char* expected, const auto& use) {
    return Concerning(file.string(), [&] {
      std::string pem = ReadFile(file, size_t{16} << 20);
      try {
        if (pem.empty()) throw InvalidInput("the file is empty");
        use(boost::asio::buffer(pem));
      } catch (const boost::system::system_error& error) {
        throw InvalidInput("not {}, in PEM: {}", expected, error.code().message());
      }
      return pem;
    });
  };
  TlsIdentity identity{.context = {context, handle}};
  // With the key first, a certificate that does not match is caught below, with a clearer message.
  identity.key = load(options.tls_key, "a private key without a password",
                      [&](auto pem) { context->use_private_key(pem, Context::pem); });
  identity.chain = load(options.tls_cert, "a usable certificate",
                        [&](auto pem) { context->use_certificate_chain(pem); });
  if (SSL_CTX_check_private_key(handle) != 1) {
    throw InvalidInput("{}: it is not the key of {}", options.tls_key.string(),
                       options.tls_cert.string());
  }
  if (!options.tls_client_ca.empty()) {
    identity.client_ca = load(options.tls_client_ca, "a list of certificates",
                              [&](auto pem) { context->add_certificate_authority(pem); });
    context->set_verify_mode(Context::verify_peer);
    const unsigned char name[] = "semscene";  // Resuming a verified session fails without one.
    SSL_CTX_set_session_id_context(handle, name, sizeof name);
  }
  return identity;
}

}  // namespace semscene
