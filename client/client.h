#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "semscene/v1/service.grpc.pb.h"

namespace semscene {

// The contents of PEM files.
struct Tls {
  // What the server's certificate must be signed by. If empty, the system's root certificates,
  // as modified by $SSL_CERT_FILE and $SSL_CERT_DIR.
  std::string ca;
  std::string cert;  // With `key`, for a server that asks who is calling.
  std::string key;
};

// A channel with a connection of its own to the server at HOST:PORT, made when it is first used.
// `name`, if given, is the HOST:PORT that `address` was resolved from, which the server's
// certificate must bear.
std::shared_ptr<grpc::Channel> Connect(const std::string& address,
                                       const std::optional<Tls>& tls = std::nullopt,
                                       const std::string& name = "");

// Calls a semscene server. A failed call throws an Error with the call's code. Thread-safe.
//
//   Client client(Connect("127.0.0.1:50051"));
//   v1::ClassifyRequest request;
//   request.set_image(jpeg_bytes);
//   std::cout << client.Classify(request).label();
class Client {
 public:
  // Every call carries `token`, if there is one.
  explicit Client(const std::shared_ptr<grpc::Channel>& channel, std::string token = "");

  // Throws kTimedOut after `timeout`, which defaults to GetDefaultTimeout(request), and kCancelled
  // when `stop` is requested.
  v1::ClassifyResponse Classify(const v1::ClassifyRequest& request,
                                std::optional<std::chrono::milliseconds> timeout = std::nullopt,
                                const std::stop_token& stop = {}) const;

  // Times out after 5 s.
  v1::ListModelsResponse ListModels(const std::stop_token& stop = {}) const;

  // The server's first model if `name` is empty.
  v1::ModelInfo FindModel(const std::string& name, const std::stop_token& stop = {}) const;

  // For calls of your own, whose context goes through Authorise() first.
  v1::SceneClassifier::Stub& stub() const { return *stub_; }
  grpc::Channel& channel() const { return *channel_; }
  void Authorise(grpc::ClientContext& context) const;

 private:
  std::shared_ptr<grpc::Channel> channel_;
  std::unique_ptr<v1::SceneClassifier::Stub> stub_;
  std::string token_;
};

// Returns 30 s, plus the time to upload `request` at 1 Mbit/s in whole seconds.
std::chrono::milliseconds GetDefaultTimeout(const v1::ClassifyRequest& request);

// Throws an Error with the code of `status`, unless that is OK.
void ThrowIfFailed(const grpc::Status& status);

}  // namespace semscene
