#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include "base/limits.h"
#include "server/fronts.h"
#include "server/unary.h"

namespace semscene {
namespace {

// Reads a few photos ahead, so that every worker has one, and answers in the order received. A
// caller who sends faster than that, or stops reading, is held back by HTTP/2's flow control.
class StreamCall : public std::enable_shared_from_this<StreamCall> {
 public:
  StreamCall(Service& service, std::shared_ptr<RpcCall> call)
      : service_(service), call_(std::move(call)) {}

  void Start() {
    const auto advance = [weak = weak_from_this()] {
      if (const auto self = weak.lock()) {
        const std::lock_guard lock(self->mutex_);
        self->Advance();
      }
    };
    on_stop_.emplace(service_.stopping.get_token(), advance);
    advance();
  }

 private:
  struct Slot {
    std::unique_ptr<v1::ClassifyRequest> request = std::make_unique<v1::ClassifyRequest>();
    RequestMemory::Hold hold;
    size_t bytes = 0;
    std::optional<v1::ClassifyResponse> response;
  };

  // When the server is busy a stream slows down to one photo at a time; it is not refused.
  bool MayReadAhead() const {
    return slots_.size() < size_t{8} * service_.workers() && bytes_held_ < kMaxImageBytes &&
           service_.HasSpareRoom(this);
  }

  // Starts whatever can start. Needs the lock.
  void Advance() {
    while (!writing_ && !slots_.empty() && slots_.front().response) {
      writing_ = call_->Write(*slots_.front().response,
                              [self = shared_from_this()](bool ok) { self->OnWritten(ok); });
      no_more_ = no_more_ || !writing_;
      slots_.pop_front();
    }
    const bool stopping = service_.stopping.stop_requested();
    if (!reading_ && !no_more_ && !stopping && (slots_.empty() || MayReadAhead())) {
      reading_ = true;
      call_->Read([self = shared_from_this()](bool ok) { self->OnRead(ok); });
    }
    if (writing_ || !slots_.empty()) return;
    if (no_more_) {
      call_->Finish();
    } else if (stopping) {
      call_->Finish(ShuttingDown());
    }
  }

  void OnRead(bool ok) {
    Slot received;
    std::shared_ptr<const ServedModel> model;
    try {
      if (ok) {
        const size_t bytes = call_->Take(*received.request);
        model = service_.models().Find(received.request->model());
        received.hold = service_.memory().Take(bytes);
        received.bytes = bytes;
      }
    } catch (const std::exception& error) {
      received.response = FailedResponse(received.request->id(), AsError(error));
      received.request.reset();
      service_.RecordImage(*call_, *received.response);
    }
    const std::lock_guard lock(mutex_);
    reading_ = false;
    no_more_ = no_more_ || !ok;
    if (ok) {
      Slot& slot = slots_.emplace_back(std::move(received));
      bytes_held_ += slot.bytes;
      if (!slot.response) {
        service_.Submit(*call_, this, std::move(model), *slot.request,
                        std::bind_front(&StreamCall::OnAnswer, shared_from_this(), &slot));
      }
    }
    Advance();
  }

  void OnAnswer(Slot* slot, v1::ClassifyResponse answer) {
    // Now, so that a caller who does not read holds no image.
    slot->request.reset();
    slot->hold.reset();
    const std::lock_guard lock(mutex_);
    bytes_held_ -= slot->bytes;
    slot->response = std::move(answer);
    Advance();
  }

  void OnWritten(bool ok) {
    const std::lock_guard lock(mutex_);
    writing_ = false;
    no_more_ = no_more_ || !ok;
    Advance();
  }

  Service& service_;
  std::shared_ptr<RpcCall> call_;
  std::mutex mutex_;
  std::deque<Slot> slots_;
  size_t bytes_held_ = 0;
  bool reading_ = false;
  bool writing_ = false;
  bool no_more_ = false;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

void ClassifyOne(Service& service, Accepted<v1::ClassifyRequest> accepted) {
  const auto one = std::make_shared<Accepted<v1::ClassifyRequest>>(std::move(accepted));
  service.Submit(*one->call, one->call->connection().get(),
                 service.models().Find(one->request.model()), one->request,
                 [one](const v1::ClassifyResponse& answer) {
                   if (answer.has_error()) return one->call->Finish(FailureOf(answer));
                   one->call->WriteAndFinish(answer);
                 });
}

}  // namespace

RpcMethods NativeMethods(Service& service) {
  const std::string prefix = "/semscene.v1.SceneClassifier/";
  return {
      {prefix + "Classify", Admitted<v1::ClassifyRequest>(service, ClassifyOne)},
      {prefix + "ClassifyStream",
       {.handler =
            [&service](const auto& call) { std::make_shared<StreamCall>(service, call)->Start(); },
        .max_request_bytes = kMaxRequestBytes,
        .streams_requests = true}},
      {prefix + "ListModels", Immediate<v1::ListModelsRequest>(
                                  [&service](const auto&) { return service.models().List(); })},
  };
}

}  // namespace semscene
