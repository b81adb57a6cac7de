#include "server/service.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "base/text.h"
#include "core/image/decode.h"
#include "server/log.h"

namespace semscene {
namespace {

constexpr size_t kMaxIdBytes = 4096;
// gRPC clients drop a status whose text is much longer.
constexpr size_t kMaxErrorBytes = 1000;
constexpr size_t kDecodeBytesPerWorker = size_t{64} << 20;

// A server that only its own process can reach refuses nothing; that client's streams hold it back.
size_t LimitIfListening(const ServerOptions& options, size_t limit) {
  return options.listen.empty() ? std::numeric_limits<size_t>::max() / 2 : limit;
}

size_t QueueLimit(const ServerOptions& options) {
  return options.max_queue > 0 ? options.max_queue : 128 * std::max(options.workers, 4);
}

Error QueueFull() { return {ErrorCode::kOverloaded, "the server's queue is full; try again"}; }

}  // namespace

Error AsError(const std::exception& error) {
  const auto* ours = dynamic_cast<const Error*>(&error);
  return {ours != nullptr ? ours->code() : ErrorCode::kInternal, "{}",
          Printable(std::string_view(error.what()).substr(0, kMaxErrorBytes))};
}

v1::ClassifyResponse FailedResponse(const std::string& id, const Error& error) {
  v1::ClassifyResponse response;
  if (id.size() <= kMaxIdBytes) response.set_id(id);
  response.mutable_error()->set_code(static_cast<int>(error.code()));
  response.mutable_error()->set_message(error.what());
  return response;
}

Error FailureOf(const v1::ClassifyResponse& response) {
  return {ToErrorCode(response.error().code()), "{}", response.error().message()};
}

void CheckId(const std::string& id) {
  if (id.size() > kMaxIdBytes) throw InvalidInput("the id is longer than {} bytes", kMaxIdBytes);
}

Error ShuttingDown() {
  return {ErrorCode::kUnavailable, "the server is shutting down; send again what has no answer"};
}

Service::Service(const ServerOptions& options)
    : workers_(options.workers),
      models_(options.models, workers_, metrics_),
      memory_(LimitIfListening(options, options.max_request_megabytes << 20)),
      decode_memory_(kDecodeBytesPerWorker * workers_),
      pool_(workers_, LimitIfListening(options, QueueLimit(options))) {
  metrics_.workers.Set(workers_);
}

bool Service::Admit(const std::shared_ptr<Call>& call, size_t bytes) {
  if (stopping.stop_requested()) {
    call->Refuse(ShuttingDown());
  } else if (!pool_.HasRoom(call->connection().get())) {
    refusals_.Refuse(call, QueueFull());
  } else if (!memory_.WillFit(bytes)) {
    refusals_.Refuse(call, OutOfRequestMemory());
  } else {
    return true;
  }
  return false;
}

RequestMemory::Hold Service::Accept(const Call& call, size_t bytes) {
  call.connection()->last_request_bytes = bytes;
  if (!pool_.HasRoom(call.connection().get())) throw QueueFull();
  return memory_.Take(bytes);
}

void Service::StartBatch(const Call& call, size_t image_count,
                         const std::function<void()>& submit_next) {
  const size_t slot_count = std::min(image_count, pool_.max_jobs_per_lane());
  const std::lock_guard lock(batch_mutex_);
  if (!pool_.HasRoom(call.connection().get(), slot_count)) throw QueueFull();
  for (size_t i = 0; i < slot_count; ++i) submit_next();
}

bool Service::HasSpareRoom(WorkerPool::Lane lane) const {
  return memory_.used() < memory_.limit() / 2 && pool_.HasRoom(lane);
}

void Service::Submit(const Call& call, WorkerPool::Lane lane,
                     std::shared_ptr<const ServedModel> model, const v1::ClassifyRequest& request,
                     Done done) {
  pool_.Submit(lane, [this, &call, &request, model = std::move(model), done = std::move(done),
                      queued = Clock::now()](int worker) {
    metrics_.Time(Metrics::kQueue, Clock::now() - queued);
    v1::ClassifyResponse answer = Answer(call, *model, request, worker);
    if (answer.has_error()) {
      answer.set_model(model->info().name());
      answer.set_model_version(model->info().version());
    }
    RecordImage(call, answer);
    done(std::move(answer));
  });
}

v1::ClassifyResponse Service::Answer(const Call& call, const ServedModel& model,
                                     const v1::ClassifyRequest& request, int worker) try {
  if (const auto reason = call.Abandoned()) return FailedResponse(request.id(), *reason);
  CheckId(request.id());
  const Clock::time_point start = Clock::now();
  const DecodeMemory::Hold hold = decode_memory_.Take(
      DecodeMemoryBytes(request.image(), model.classifier->model().data().encoder().side()));
  v1::ClassifyResponse answer = model.classifier->Classify(request, worker);
  metrics_.Time(Metrics::kClassify, Clock::now() - start);
  model.label_counts.at(answer.label())->Increment();
  return answer;
} catch (const std::exception& error) {
  return FailedResponse(request.id(), AsError(error));
}

void Service::RecordImage(const Call& call, const v1::ClassifyResponse& answer) {
  metrics_.images.Count(answer.error().code());
  const bool our_fault = answer.error().code() == static_cast<int>(ErrorCode::kInternal);
  const auto level = our_fault ? spdlog::level::err : spdlog::level::debug;
  if (!spdlog::should_log(level)) return;
  spdlog::log(level, WithFields(answer.has_error() ? "image failed" : "image classified",
                                {{"request_id", call.RequestId()},
                                 {"id", answer.id()},
                                 {"model", answer.model()},
                                 {"model_version", answer.model_version()},
                                 {"label", answer.label()},
                                 {"error", answer.error().message()}}));
}

std::string Service::MetricsText() {
  metrics_.queue_depth.Set(pool_.queued());
  metrics_.request_bytes.Set(memory_.used());
  return metrics_.Text();
}

}  // namespace semscene
