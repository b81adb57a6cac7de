#include "server/grpc_port.h"

#include <absl/synchronization/mutex.h>
#include <grpc/grpc_security.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>

#include <algorithm>
#include <thread>

#include "server/flow_control.h"
#include "server/fronts.h"
#include "server/rpc_loop.h"

namespace semscene {
namespace {

// Gives each new connection the certificates that are in force. gRPC's own file watcher would also
// take up a certificate whose key has not been replaced yet.
class RenewedCredentials final : public grpc::ServerCredentials {
 public:
  explicit RenewedCredentials(const Access& access) : access_(access) {}

  void SetAuthMetadataProcessor(const std::shared_ptr<grpc::AuthMetadataProcessor>&) override {}

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    grpc_server_credentials* credentials = grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(
            access_.needs_certificate() ? GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY
                                        : GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE,
            Fetch, this));
    const int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  static grpc_ssl_certificate_config_reload_status Fetch(
      void* user_data, grpc_ssl_server_certificate_config** config) {
    auto& self = *static_cast<RenewedCredentials*>(user_data);
    const std::shared_ptr<const TlsIdentity> tls = self.access_.tls();
    const std::lock_guard lock(self.mutex_);
    if (std::exchange(self.given_, tls) == tls) return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    const grpc_ssl_pem_key_cert_pair pair{tls->key.c_str(), tls->chain.c_str()};
    // gRPC insists on roots even when it asks for no certificate, and so never uses them.
    const std::string& roots = tls->client_ca.empty() ? tls->chain : tls->client_ca;
    *config = grpc_ssl_server_certificate_config_create(roots.c_str(), &pair, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  const Access& access_;
  std::mutex mutex_;
  std::shared_ptr<const TlsIdentity> given_;
};

RpcMethods AllMethods(Service& service) {
  const std::vector<std::string> names = {
      "semscene.v1.SceneClassifier", "inference.GRPCInferenceService", "grpc.health.v1.Health"};
  RpcMethods methods = NativeMethods(service);
  methods.merge(InferenceMethods(service));
  methods.merge(HealthMethods(service, names));
  methods.merge(ReflectionMethods(service, names));
  return methods;
}

void SetLimits(const ServerOptions& options, grpc::ServerBuilder& builder) {
  // Uploads and RpcCall apply the real limits, with clearer messages. This is a backstop.
  builder.SetMaxReceiveMessageSize(2 * kMaxRequestBytes);
  // A compressed message could inflate far past any limit.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_COMPRESSION, 0);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
  InstallWindowPolicy();
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 10'000);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  // Finds callers that vanished with a stream open, and lets callers look for us likewise.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 120'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5'000);
  if (options.max_connection_seconds > 0 && !options.listen.empty()) {
    builder.AddChannelArgument(
        GRPC_ARG_MAX_CONNECTION_AGE_MS,
        static_cast<int>(std::clamp(options.max_connection_seconds * 1000, 1.0, 1e9)));
  }
}

}  // namespace

GrpcPort::GrpcPort(const ServerOptions& options, Service& service, const Access& access)
    : buffer_quota_(std::make_unique<grpc::ResourceQuota>()) {
  // Debian builds Abseil with this debugging aid on, and gRPC locks many times in each call.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);

  grpc::ServerBuilder builder;
  loop_ = std::make_unique<RpcLoop>(AllMethods(service), service, access,
                                    /*is_in_process=*/options.listen.empty(), builder);
  SetLimits(options, builder);
  ResizeBufferQuota(options.max_request_megabytes << 20);
  builder.SetResourceQuota(*buffer_quota_);
  if (!options.listen.empty()) {
    acceptor_ = builder.experimental().AddExternalConnectionAcceptor(
        grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
        access.uses_tls() ? std::make_shared<RenewedCredentials>(access)
                          : grpc::InsecureServerCredentials());
  }
  server_ = builder.BuildAndStart();
  if (!server_) throw InvalidInput("gRPC did not start; --log-level debug shows why");
  loop_->Start();
}

GrpcPort::~GrpcPort() { loop_.reset(); }

void GrpcPort::Serve(int socket, const std::string& peer) {
  loop_->AddConnection(socket, peer);
  grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters parameters;
  parameters.fd = socket;
  acceptor_->HandleNewConnection(&parameters);
}

std::shared_ptr<grpc::Channel> GrpcPort::InProcessChannel() {
  return server_->InProcessChannel({});
}

void GrpcPort::ResizeBufferQuota(size_t free_request_bytes) {
  buffer_quota_->Resize(free_request_bytes + kWindowBudgetBytes);
}

void GrpcPort::Stop(Clock::time_point deadline) {
  // Shutdown() alone would fail the calls that cross its GOAWAY as CANCELLED, which no client
  // retries. This way they are UNAVAILABLE.
  while (!loop_->HangUpIdle() && Clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  server_->Shutdown(std::chrono::system_clock::now() + std::chrono::milliseconds(250));
}

}  // namespace semscene
