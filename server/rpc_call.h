#pragma once

#include <google/protobuf/message.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/async_stream.h>
#include <grpcpp/support/byte_buffer.h>

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "server/call.h"
#include "server/service.h"

namespace semscene {

// One gRPC call under way. Every method is served as a stream, which is the same on the wire, so
// nothing is read until its handler asks. At most one read and one write may be pending at a time.
//
// A pending operation keeps the call alive. Its callback runs on a loop thread and must not block.
// The call may be ended under its handler, by Refuse(); after that, all of these do nothing.
class RpcCall final : public Call, public std::enable_shared_from_this<RpcCall> {
 public:
  using Callback = std::function<void(bool ok)>;

  struct Method {
    std::function<void(const std::shared_ptr<RpcCall>&)> handler;
    size_t max_request_bytes = size_t{64} << 10;
    bool streams_requests = false;
    bool is_probe = false;  // If so, it needs no token.

    bool CarriesImages() const { return max_request_bytes == kMaxRequestBytes; }
  };

  // What gRPC's queue hands back when an operation completes.
  class Completion {
   public:
    Completion(std::shared_ptr<RpcCall> call, Callback done);
    static std::unique_ptr<Completion> FromTag(void* tag);
    void Run(bool ok) const;

   private:
    std::shared_ptr<RpcCall> call_;
    Callback done_;
    // gRPC orders the hand-over between threads, but only this shows it to ThreadSanitizer.
    std::atomic<bool> handed_over_;
  };

  RpcCall(Service& service, const Method& method, MethodRecord& record);

  // `ok` is false if there are no more messages. Otherwise Take() gives the one that came.
  void Read(Callback done);
  // Returns the memory that the message takes. Throws if it is too large or not of this type.
  size_t Take(google::protobuf::Message& message);

  // `ok` is false if the caller is gone. If the call has ended, returns false and drops `done`.
  bool Write(const google::protobuf::Message& message, Callback done);

  // One of these must end each call.
  void Finish();
  void Finish(const Error& error);
  void WriteAndFinish(const google::protobuf::Message& message);

  // Runs `done`, which is kept until then, when the call is over for any reason. Not thread-safe:
  // call it from the handler or a callback.
  void OnOver(std::function<void()> done);

  std::optional<Error> Abandoned() const override;
  void Refuse(const Error& error) override;

 private:
  friend class RpcLoop;

  // Something to hand to gRPC with an operation; the loop calls `done` when that completes.
  void* Tag(Callback done);
  std::string_view Header(const char* name) const;
  void Over();
  // Needs the lock. False if the call has ended already.
  bool End(int code, std::string_view message);

  Service& service_;
  const Method& method_;
  MethodRecord& record_;
  grpc::ServerContext context_;
  grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer> stream_{&context_};
  grpc::ByteBuffer received_;
  std::function<void()> on_over_;
  bool counted_ = false;  // Among the open calls.
  std::atomic<bool> has_started_reading_ = false;
  std::atomic<bool> over_ = false;
  std::mutex mutex_;
  bool writing_ = false;
  bool ended_ = false;
};

// Under their full names, such as "/semscene.v1.SceneClassifier/Classify".
using RpcMethods = std::map<std::string, RpcCall::Method>;

}  // namespace semscene
