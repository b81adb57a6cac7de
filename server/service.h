#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>

#include "base/error.h"
#include "server/call.h"
#include "server/memory.h"
#include "server/model_store.h"
#include "server/options.h"
#include "server/refusals.h"
#include "server/uploads.h"
#include "server/worker_pool.h"

namespace semscene {

// `error` as an Error, whatever its type.
Error AsError(const std::exception& error);

v1::ClassifyResponse FailedResponse(const std::string& id, const Error& error);

// The Error that FailedResponse() was given.
Error FailureOf(const v1::ClassifyResponse& response);

// A response repeats the id, and may wait long for a caller who does not read. Throws if too long.
void CheckId(const std::string& id);

Error ShuttingDown();

// The one path that every request takes, whichever protocol brought it: Admit() before it is read,
// Uploads while it arrives, Accept() once it is whole, and Submit() for each image. Thread-safe.
class Service {
 public:
  using Done = std::function<void(v1::ClassifyResponse)>;

  // Throws if the models cannot be loaded.
  explicit Service(const ServerOptions& options);

  // Whether a request of about this size is worth reading. If not, this ends the call.
  bool Admit(const std::shared_ptr<Call>& call, size_t bytes);

  // Counts a whole request against the queue and the memory budget. Throws if either is full.
  RequestMemory::Hold Accept(const Call& call, size_t bytes);

  // Calls `submit_next`, which should Submit() one image, for each of a call's `image_count`
  // images, but no more often than one connection's share of the queue. The caller submits the rest
  // as these finish. Throws, having submitted nothing, if the queue lacks capacity.
  void StartBatch(const Call& call, size_t image_count, const std::function<void()>& submit_next);

  // Whether the queue and the memory are free enough for a stream to read ahead.
  bool HasSpareRoom(WorkerPool::Lane lane) const;

  // Calls `done` once, on a worker, with the answer or with `error` set. `call` and `request` must
  // last until then. Callers take turns by `lane`.
  void Submit(const Call& call, WorkerPool::Lane lane, std::shared_ptr<const ServedModel> model,
              const v1::ClassifyRequest& request, Done done);

  // Counts and logs how an image ended. Submit() does this itself.
  void RecordImage(const Call& call, const v1::ClassifyResponse& answer);

  std::string MetricsText();

  int workers() const { return workers_; }
  Metrics& metrics() { return metrics_; }
  ModelStore& models() { return models_; }
  RequestMemory& memory() { return memory_; }
  Refusals& refusals() { return refusals_; }
  Uploads& uploads() { return uploads_; }

  // The two steps of shutting down. While draining, the server serves but says it is not ready.
  // While stopping, it finishes the calls that it has and takes no more.
  std::stop_source draining;
  std::stop_source stopping;

 private:
  v1::ClassifyResponse Answer(const Call& call, const ServedModel& model,
                              const v1::ClassifyRequest& request, int worker);

  int workers_;
  Metrics metrics_;
  ModelStore models_;
  RequestMemory memory_;
  DecodeMemory decode_memory_;
  Uploads uploads_{memory_};
  Refusals refusals_;
  std::mutex batch_mutex_;
  WorkerPool pool_;
};

}  // namespace semscene
