// Handlers for methods with one request and one response.
#pragma once

#include <exception>
#include <memory>
#include <utility>

#include "base/error.h"
#include "server/rpc_call.h"

namespace semscene {

// Runs `work`, and ends the call if that throws.
template <typename Work>
void FinishIfThrows(RpcCall& call, const Work& work) {
  try {
    work();
  } catch (const std::exception& error) {
    call.Finish(AsError(error));
  }
}

// Reads the request and calls handle(Request, its size in memory), which must either throw or see
// that the call is ended.
template <typename Request, typename Handle>
void ReadOne(const std::shared_ptr<RpcCall>& call, Handle handle) {
  call->Read([handle = std::move(handle), call](bool ok) {
    if (!ok) return call->Finish(InvalidInput("the call has no request"));
    FinishIfThrows(*call, [&] {
      Request request;
      const size_t bytes = call->Take(request);
      handle(std::move(request), bytes);
    });
  });
}

// A method that answers with what answer(request) returns, on the loop's thread.
template <typename Request, typename Answer>
RpcCall::Method Immediate(Answer answer, bool is_probe = false) {
  const auto handler = [answer = std::move(answer)](const std::shared_ptr<RpcCall>& call) {
    ReadOne<Request>(call, [answer, call](const Request& request, size_t) {
      call->WriteAndFinish(answer(request));
    });
  };
  return {.handler = handler, .is_probe = is_probe};
}

// A request that the service has accepted.
template <typename Request>
struct Accepted {
  std::shared_ptr<RpcCall> call;
  RequestMemory::Hold hold;
  Request request;
};

// A method that needs the workers. If the service has room, it calls
// handle(service, Accepted<Request>), which must either throw or see that the call is ended.
template <typename Request, typename Handle>
RpcCall::Method Admitted(Service& service, Handle handle) {
  const auto handler = [&service, handle](const std::shared_ptr<RpcCall>& call) {
    if (!service.Admit(call, call->connection()->last_request_bytes)) return;
    ReadOne<Request>(call, [&service, handle, call](Request request, size_t bytes) {
      RequestMemory::Hold hold = service.Accept(*call, bytes);
      handle(service, Accepted<Request>{call, std::move(hold), std::move(request)});
    });
  };
  return {.handler = handler, .max_request_bytes = kMaxRequestBytes};
}

}  // namespace semscene
