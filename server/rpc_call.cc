#include "server/rpc_call.h"

#include <utility>

#include "server/wire.h"

namespace semscene {

RpcCall::Completion::Completion(std::shared_ptr<RpcCall> call, Callback done)
    : call_(std::move(call)), done_(std::move(done)) {
  handed_over_.store(true, std::memory_order_release);
}

std::unique_ptr<RpcCall::Completion> RpcCall::Completion::FromTag(void* tag) {
  std::unique_ptr<Completion> completion(static_cast<Completion*>(tag));
  completion->handed_over_.load(std::memory_order_acquire);
  return completion;
}

void RpcCall::Completion::Run(bool ok) const {
  if (done_) done_(ok);
}

RpcCall::RpcCall(Service& service, const Method& method, MethodRecord& record)
    : service_(service), method_(method), record_(record) {}

void* RpcCall::Tag(Callback done) { return new Completion(shared_from_this(), std::move(done)); }

std::string_view RpcCall::Header(const char* name) const {
  const auto found = context_.client_metadata().find(name);
  if (found == context_.client_metadata().end()) return {};
  return {found->second.data(), found->second.size()};
}

void RpcCall::Read(Callback done) {
  has_started_reading_ = true;
  service_.uploads().Begin(shared_from_this(), method_.max_request_bytes, method_.streams_requests);
  stream_.Read(&received_, Tag([this, done = std::move(done), began = Clock::now()](bool ok) {
    ok = service_.uploads().End(*this, ok ? received_.Length() : method_.max_request_bytes) && ok;
    if (!ok) received_.Clear();
    if (ok && !method_.streams_requests && method_.CarriesImages()) {
      service_.metrics().Time(Metrics::kReceive, Clock::now() - began);
    }
    done(ok);
  }));
}

size_t RpcCall::Take(google::protobuf::Message& message) {
  if (received_.Length() <= method_.max_request_bytes) return Parse(received_, message);
  received_.Clear();
  throw RequestTooLarge(method_.max_request_bytes);
}

bool RpcCall::Write(const google::protobuf::Message& message, Callback done) {
  const std::lock_guard lock(mutex_);
  if (ended_) return false;
  writing_ = true;
  stream_.Write(Serialised(message), Tag([this, done = std::move(done)](bool ok) {
                  {
                    const std::lock_guard written_lock(mutex_);
                    writing_ = false;
                  }
                  done(ok);
                }));
  return true;
}

bool RpcCall::End(int code, std::string_view message) {
  if (std::exchange(ended_, true)) return false;
  const std::optional<Error> lost = over_ ? Abandoned() : std::nullopt;
  Record(record_, lost ? static_cast<int>(lost->code()) : code, lost ? lost->what() : message);
  return !lost;
}

void RpcCall::Finish() {
  const std::lock_guard lock(mutex_);
  if (End(grpc::OK, "")) stream_.Finish(grpc::Status::OK, Tag({}));
}

void RpcCall::Finish(const Error& error) {
  const auto code = static_cast<grpc::StatusCode>(error.code());
  const std::lock_guard lock(mutex_);
  if (!End(code, error.what())) return;
  if (writing_) {
    context_.TryCancel();  // A status would wait behind an answer that the caller is not reading.
  } else {
    stream_.Finish({code, error.what()}, Tag({}));
  }
}

void RpcCall::WriteAndFinish(const google::protobuf::Message& message) {
  const std::lock_guard lock(mutex_);
  if (End(grpc::OK, "")) stream_.WriteAndFinish(Serialised(message), {}, grpc::Status::OK, Tag({}));
}

void RpcCall::OnOver(std::function<void()> done) {
  on_over_ = std::move(done);
  if (over_) Over();
}

void RpcCall::Over() {
  over_ = true;
  if (const auto done = std::exchange(on_over_, {})) done();
}

std::optional<Error> RpcCall::Abandoned() const {
  if (context_.deadline() <= std::chrono::system_clock::now()) {
    return Error(ErrorCode::kTimedOut, "the call's deadline has passed");
  }
  if (over_) return Error(ErrorCode::kCancelled, "the call was cancelled");
  return std::nullopt;
}

void RpcCall::Refuse(const Error& error) {
  if (!has_started_reading_) service_.uploads().DiscardReceivedBytes(*connection());
  Finish(error);
}

}  // namespace semscene
