#include "client/client.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <grpc/support/time.h>
#include <grpcpp/create_channel.h>

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/limits.h"
#include "client/root_certificates.h"

namespace semscene {
namespace {

// gRPC's account of a failed connection, in terms of what its user can change.
std::string PlainCause(const std::string& message) {
  static constexpr std::pair<const char*, const char*> kCauses[] = {
      {"Connection refused", "nothing is listening there"},
      {"Socket closed",
       "it closed the connection; it may want TLS (--tls), or a client certificate (--tls-cert)"},
      {"certificate verify failed",
       "its certificate has expired, or is not signed by one that is trusted (--tls-ca)"},
      {"not in peer certificate", "its certificate is for another name"},
      {"wrong version number", "it does not speak TLS"},
      {"http1.x server", "that is an HTTP port; use the gRPC port"},
      {"empty address list",
       "a TLS file is damaged, or the key does not belong to the certificate"},
  };
  for (const auto& [sign, cause] : kCauses) {
    if (message.contains(sign)) return cause;
  }
  return message;
}

std::shared_ptr<grpc::ChannelCredentials> MakeChannelCredentials(const std::optional<Tls>& tls) {
  if (!tls) return grpc::InsecureChannelCredentials();
  return grpc::SslCredentials(
      {.pem_root_certs = tls->ca.empty() ? ReadRootCertificatesFromEnvironment() : tls->ca,
       .pem_private_key = tls->key,
       .pem_cert_chain = tls->cert});
}

// Makes a unary call through `invoke(context, response)`, with a deadline and cancellation.
template <typename Response>
Response CallUnary(const Client& client, std::chrono::milliseconds timeout,
                   const std::stop_token& stop, const auto& invoke) {
  grpc::ClientContext context;
  client.Authorise(context);
  // gpr_time_add() saturates, so `timeout` may be milliseconds::max().
  context.set_deadline(gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC),
                                    gpr_time_from_millis(timeout.count(), GPR_TIMESPAN)));
  const std::stop_callback cancel(stop, [&] { context.TryCancel(); });
  Response response;
  const grpc::Status status = invoke(&context, &response);
  if (status.error_message() ==
      "Deadline Exceeded") {  // gRPC's text for the client's own deadline.
    throw Error(ErrorCode::kTimedOut, "the server did not respond within {:g} s",
                std::chrono::duration<double>(timeout).count());
  }
  ThrowIfFailed(status);
  return response;
}

}  // namespace

std::shared_ptr<grpc::Channel> Connect(const std::string& address, const std::optional<Tls>& tls,
                                       const std::string& name) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // Otherwise $http_proxy would be handed the photos and the token, even for this machine.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // gRPC would keep a copy of what a stream sends, in case it has to send it again.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetMaxReceiveMessageSize(kMaxImageBytes);
  if (!name.empty()) {
    // gRPC takes the TLS server name from the authority's host. RFC 6066 allows it no trailing dot.
    arguments.SetString(GRPC_ARG_DEFAULT_AUTHORITY, absl::StrReplaceAll(name, {{".:", ":"}}));
  }
  return grpc::CreateCustomChannel(address, MakeChannelCredentials(tls), arguments);
}

Client::Client(const std::shared_ptr<grpc::Channel>& channel, std::string token)
    : channel_(channel), stub_(v1::SceneClassifier::NewStub(channel)), token_(std::move(token)) {
  // gRPC aborts on such a header.
  if (std::ranges::any_of(token_, [](char c) { return c < ' ' || c > '~'; })) {
    throw InvalidInput("the token holds a character that is not printable ASCII");
  }
}

void Client::Authorise(grpc::ClientContext& context) const {
  if (!token_.empty()) context.AddMetadata("authorization", "Bearer " + token_);
}

v1::ClassifyResponse Client::Classify(const v1::ClassifyRequest& request,
                                      std::optional<std::chrono::milliseconds> timeout,
                                      const std::stop_token& stop) const {
  return CallUnary<v1::ClassifyResponse>(
      *this, timeout.value_or(GetDefaultTimeout(request)), stop,
      [&](auto* context, auto* response) { return stub_->Classify(context, request, response); });
}

v1::ListModelsResponse Client::ListModels(const std::stop_token& stop) const {
  return CallUnary<v1::ListModelsResponse>(
      *this, std::chrono::seconds(5), stop,
      [&](auto* context, auto* response) { return stub_->ListModels(context, {}, response); });
}

v1::ModelInfo Client::FindModel(const std::string& name, const std::stop_token& stop) const {
  const v1::ListModelsResponse list = ListModels(stop);
  std::vector<std::string> names;
  for (const v1::ModelInfo& model : list.models()) {
    if (name.empty() || name == model.name()) return model;
    names.push_back(model.name());
  }
  throw Error(ErrorCode::kNotFound, "the server has no model named \"{}\"; it has {}", name,
              fmt::join(names, ", "));
}

std::chrono::milliseconds GetDefaultTimeout(const v1::ClassifyRequest& request) {
  constexpr size_t kUploadBytesPerSecond = 125'000;
  return std::chrono::seconds(30 + request.ByteSizeLong() / kUploadBytesPerSecond);
}

void ThrowIfFailed(const grpc::Status& status) {
  if (status.ok()) return;
  if (status.error_code() == grpc::UNAVAILABLE) {
    throw Error(ErrorCode::kUnavailable, "cannot reach the server: {}",
                PlainCause(status.error_message()));
  }
  throw Error(ToErrorCode(status.error_code()), "{}", status.error_message());
}

}  // namespace semscene
