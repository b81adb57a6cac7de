#include "server/rpc_loop.h"

#include <absl/strings/str_replace.h>
#include <grpcpp/impl/service_type.h>
#include <pthread.h>
#include <sys/socket.h>

#include <utility>

#include "base/error.h"
#include "server/connection_limit.h"
#include "server/flow_control.h"

namespace semscene {
namespace {

// One connection may have half of these. Past them, each connection may still have one call.
constexpr int kMaxOpenCalls = 2048;

void RunQueue(grpc::ServerCompletionQueue* queue) {
  void* tag = nullptr;
  for (bool ok = false; queue->Next(&tag, &ok);) RpcCall::Completion::FromTag(tag)->Run(ok);
}

}  // namespace

// What protoc would generate for a service with one bidirectional, asynchronous method.
class RpcLoop::MethodService : public grpc::Service {
 public:
  MethodService(const RpcMethods::value_type& named, Metrics& metrics)
      : method(named.second), record(metrics, named.first) {
    AddMethod(new grpc::internal::RpcServiceMethod(
        named.first.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING, nullptr));
    MarkMethodAsync(0);
  }
  using grpc::Service::RequestAsyncBidiStreaming;

  const RpcCall::Method& method;
  MethodRecord record;
};

RpcLoop::RpcLoop(RpcMethods methods, Service& service, const Access& access, bool is_in_process,
                 grpc::ServerBuilder& builder)
    : methods_(std::move(methods)),
      service_(service),
      access_(access),
      is_in_process_(is_in_process) {
  for (const auto& method : methods_) {
    services_.push_back(std::make_unique<MethodService>(method, service.metrics()));
    builder.RegisterService(services_.back().get());
  }
  // A call takes about a tenth as long on a loop thread as on a worker.
  for (int i = 0; i <= service.workers() / 6; ++i) queues_.push_back(builder.AddCompletionQueue());
}

RpcLoop::~RpcLoop() {
  // A call that is with a worker still needs its queue.
  while (live_calls_ > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  for (const auto& queue : queues_) {
    queue->Shutdown();
    if (threads_.empty()) RunQueue(queue.get());
  }
}

void RpcLoop::Start() {
  for (const auto& queue : queues_) {
    for (const auto& service : services_) Accept(*service, *queue);
    threads_.emplace_back(RunQueue, queue.get());
    pthread_setname_np(threads_.back().native_handle(), "grpc");
    // When every core is busy, it then takes its turn and handles many events in one go, in place
    // of interrupting a worker for each.
    const sched_param priority{};
    pthread_setschedparam(threads_.back().native_handle(), SCHED_BATCH, &priority);
  }
}

void RpcLoop::AddConnection(int socket, const std::string& peer) {
  const auto connection = std::make_shared<Connection>(socket, peer);
  const std::lock_guard lock(mutex_);
  if (const auto closed =
          std::exchange(by_socket_[socket], {GetSocketCookie(socket), connection}).connection) {
    std::erase(by_peer_[closed->peer], closed);
    if (by_peer_[closed->peer].empty()) by_peer_.erase(closed->peer);
  }
  by_peer_[peer].push_back(connection);
}

bool RpcLoop::HangUpIdle() {
  const bool all_idle = open_calls_ == 0;
  const std::lock_guard lock(mutex_);
  std::erase_if(by_socket_, [](const auto& entry) {
    const auto& [number, socket] = entry;
    if (socket.connection->open_calls > 0) return false;
    if (socket.cookie != 0 && GetSocketCookie(number) == socket.cookie) shutdown(number, SHUT_WR);
    return true;
  });
  return all_idle;
}

std::shared_ptr<Connection> RpcLoop::FindConnection(const std::string& grpc_peer) {
  // Such as "ipv4:127.0.0.1:40000" or "ipv6:%5B::1%5D:40000".
  std::string peer = grpc_peer.substr(grpc_peer.find(':') + 1);
  if (peer.starts_with('%')) absl::StrReplaceAll({{"%5B", "["}, {"%5D", "]"}, {"%25", "%"}}, &peer);
  const std::lock_guard lock(mutex_);
  const auto found = by_peer_.find(peer);
  return found == by_peer_.end() ? unidentified_connection_ : found->second.back();
}

void RpcLoop::Accept(MethodService& service, grpc::ServerCompletionQueue& queue) {
  ++live_calls_;
  const std::shared_ptr<RpcCall> call(new RpcCall(service_, service.method, service.record),
                                      [this](RpcCall* ended) {
                                        Uncount(*ended);
                                        delete ended;
                                        --live_calls_;
                                      });
  void* over = call->Tag([call = call.get()](bool) { call->Over(); });
  call->context_.AsyncNotifyWhenDone(over);
  void* begun = call->Tag([this, &service, &queue, call, over](bool ok) {
    if (!ok) {  // The server is shutting down, and a call that never began is never over.
      RpcCall::Completion::FromTag(over).reset();
      return;
    }
    Dispatch(call);
    Accept(service, queue);
  });
  service.RequestAsyncBidiStreaming(0, &call->context_, &call->stream_, &queue, &queue, begun);
}

void RpcLoop::Uncount(RpcCall& call) {
  if (!std::exchange(call.counted_, false)) return;
  --call.connection()->open_calls;
  --open_calls_;
  if (call.method_.CarriesImages()) AdjustWindowCallCount(-1);
}

void RpcLoop::Dispatch(const std::shared_ptr<RpcCall>& call) {
  call->Begin(FindConnection(call->context_.peer()), call->Header(kRequestIdHeader));
  const int own = call->connection()->open_calls++;
  const int all = open_calls_++;
  if (call->method_.CarriesImages()) AdjustWindowCallCount(1);
  call->counted_ = true;  // Before the look at `stopping`, so that HangUpIdle() cannot miss it.
  std::optional<Error> refusal;
  if (!call->method_.is_probe) refusal = access_.CheckToken(call->Header("authorization"));
  if (own > 0 && own + all >= kMaxOpenCalls && !is_in_process_) {
    refusal = Error(ErrorCode::kOverloaded, "too many calls are open; try again");
  }
  // Its uploads could not be monitored.
  if (call->connection() == unidentified_connection_ && !is_in_process_) {
    refusal = Error(ErrorCode::kUnavailable, "the server has no connection for the peer \"{}\"",
                    call->context_.peer());
  }
  if (service_.stopping.stop_requested()) refusal = ShuttingDown();
  if (refusal) {
    Uncount(*call);
    call->Refuse(*refusal);
  } else {
    call->method_.handler(call);
  }
}

}  // namespace semscene
