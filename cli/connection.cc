#include "cli/connection.h"

#include <absl/synchronization/mutex.h>
#include <grpc/support/log.h>

#include <CLI/CLI.hpp>
#include <cstdlib>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/flags.h"

namespace semscene::cli {
namespace {

std::unique_ptr<Server> LocalServer(const ConnectionFlags& flags) {
  if (!flags.servers.empty()) return nullptr;
  return std::make_unique<Server>(
      ServerOptions{.models = {ModelPath(flags.model)}, .listen = "", .workers = flags.workers});
}

Servers InProcess(Server& server, int worker_count) {
  constexpr size_t kInFlightBytesPerWorker = size_t{48} << 20;
  const std::string name = "this process";
  const Endpoint endpoint{.server = name,
                          .address = name,
                          .connect = [&server] { return Client(server.InProcessChannel()); },
                          .max_in_flight_bytes = worker_count * kInFlightBytesPerWorker};
  return [endpoint] { return std::vector{endpoint}; };
}

std::string ReadSecret(const std::string& path) {
  return Concerning(path, [&] { return ReadFile(path, size_t{16} << 20); });
}

std::string ReadPem(const std::string& path, std::string_view kind) {
  if (path.empty()) return "";
  std::string pem = ReadSecret(path);
  if (!pem.contains(fmt::format("{}-----", kind))) {
    throw InvalidInput("{}: it holds no {} in PEM form", path, AsciiLowerCase(kind));
  }
  return pem;
}

std::string ReadToken(const std::string& path) {
  if (path.empty()) {
    const char* token = std::getenv("SEMSCENE_TOKEN");
    return std::string(Trimmed(token != nullptr ? token : ""));
  }
  std::string text = ReadSecret(path);
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  for (const std::string& line : CLI::detail::split(text, '\n')) {
    const std::string_view token = Trimmed(line);
    if (!token.empty()) return std::string(token);
  }
  throw InvalidInput("{}: it holds no token", path);
}

Servers Remote(const ConnectionFlags& flags) {
  // Debian builds Abseil with this debugging aid on, and gRPC locks many times for each photo.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  // gRPC would log every failed handshake.
  if (std::getenv("GRPC_VERBOSITY") == nullptr) gpr_set_log_function([](gpr_log_func_args*) {});

  Credentials credentials{.token = ReadToken(flags.token_file), .token_in_clear = flags.no_tls};
  if (flags.tls || !flags.tls_ca.empty() || !flags.tls_cert.empty()) {
    credentials.tls = {.ca = ReadPem(flags.tls_ca, "CERTIFICATE"),
                       .cert = ReadPem(flags.tls_cert, "CERTIFICATE"),
                       .key = ReadPem(flags.tls_key, "PRIVATE KEY")};
  }
  return NamedServers(flags.servers, credentials);
}

}  // namespace

void ConnectionFlags::Declare(CLI::App& command) {
  CLI::Option* remote =
      command
          .add_option("--server", servers,
                      "Use this server, at every address that its name has; repeat the flag or "
                      "use commas for more (default: work in this process)")
          ->type_name("HOST:PORT")
          ->delimiter(',')
          ->allow_extra_args(false);
  command
      .add_option("--model", model,
                  "A model file, or with --server a model's name (default: outdoor, or the "
                  "server's first)")
      ->type_name("FILE_OR_NAME");
  DeclareWorkers(command, workers);

  const auto file = [&](const char* name, std::string& path, const char* help) {
    return command.add_option(name, path, help)->type_name("FILE")->needs(remote);
  };
  file("--token-file", token_file, "Send the first token in this file (default: $SEMSCENE_TOKEN)");
  CLI::Option* on = command.add_flag(
      "--tls", tls, "Use TLS, trusting the system's CAs, $SSL_CERT_FILE and $SSL_CERT_DIR");
  CLI::Option* ca = file("--tls-ca", tls_ca, "Use TLS, trusting this certificate");
  CLI::Option* cert = file("--tls-cert", tls_cert, "Use TLS, and show the server this certificate");
  cert->needs(file("--tls-key", tls_key, "The certificate's private key")->needs(cert));
  on->needs(remote);
  command.add_flag("--no-tls", no_tls, "Let the token leave this machine unencrypted")
      ->excludes(on, ca, cert);
}

Connection::Connection(const ConnectionFlags& flags)
    : local_(LocalServer(flags)),
      servers_(local_ ? InProcess(*local_, flags.workers) : Remote(flags)),
      contact_(FirstContact(servers_, local_ ? "" : flags.model)) {}

}  // namespace semscene::cli
