#include <atomic>
#include <utility>

#include "base/text.h"
#include "server/fronts.h"
#include "server/inference_tensors.h"
#include "server/unary.h"

namespace semscene {
namespace {

// The images of one ModelInfer call, which one version of the model classifies side by side.
struct InferBatch : Accepted<inference::ModelInferRequest> {
  std::shared_ptr<const ServedModel> model;
  std::vector<v1::ClassifyRequest> images = UnpackImages(request);
  std::vector<v1::ClassifyResponse> answers{images.size()};
  std::atomic<size_t> next_index = 0;
  std::atomic<size_t> unanswered = images.size();
};

std::shared_ptr<const ServedModel> FindVersion(Service& service, const std::string& name,
                                               const std::string& version) {
  std::shared_ptr<const ServedModel> model = service.models().Find(name);
  if (!version.empty() && version != model->info().version()) {
    throw Error(ErrorCode::kNotFound, "the model's version is {}, not \"{}\"",
                model->info().version(), Printable(version.substr(0, 100)));
  }
  return model;
}

void FinishBatch(const InferBatch& batch) {
  // The protocol has one status for the whole call.
  for (size_t image = 0; image < batch.answers.size(); ++image) {
    if (!batch.answers[image].has_error()) continue;
    const Error error = FailureOf(batch.answers[image]);
    return batch.call->Finish({error.code(), "image {}: {}", image, error.what()});
  }
  batch.call->WriteAndFinish(PackAnswers(batch.request, batch.answers));
}

void SubmitNextImage(Service& service, const std::shared_ptr<InferBatch>& batch) {
  const size_t index = batch->next_index++;
  if (index >= batch->images.size()) return;
  service.Submit(*batch->call, batch->call->connection().get(), batch->model, batch->images[index],
                 [&service, batch, index](v1::ClassifyResponse response) {
                   batch->answers[index] = std::move(response);
                   SubmitNextImage(service, batch);
                   if (--batch->unanswered == 0) FinishBatch(*batch);
                 });
}

void Infer(Service& service, Accepted<inference::ModelInferRequest> accepted) {
  const inference::ModelInferRequest& request = accepted.request;
  CheckId(request.id());
  const auto model = FindVersion(service, request.model_name(), request.model_version());
  const auto batch = std::make_shared<InferBatch>(std::move(accepted), model);
  service.StartBatch(*batch->call, batch->images.size(), [&] { SubmitNextImage(service, batch); });
}

inference::ServerLiveResponse Live(const inference::ServerLiveRequest& /*request*/) {
  inference::ServerLiveResponse response;
  response.set_live(true);
  return response;
}

inference::ServerReadyResponse Ready(const Service& service,
                                     const inference::ServerReadyRequest& /*request*/) {
  inference::ServerReadyResponse response;
  response.set_ready(!service.draining.stop_requested());
  return response;
}

inference::ServerMetadataResponse Metadata(const inference::ServerMetadataRequest& /*request*/) {
  inference::ServerMetadataResponse response;
  response.set_name("semscene");
  response.set_version(SEMSCENE_VERSION);
  response.add_extensions("classification");
  return response;
}

inference::ModelReadyResponse ModelReady(Service& service,
                                         const inference::ModelReadyRequest& request) {
  inference::ModelReadyResponse response;
  try {
    FindVersion(service, request.name(), request.version());
    response.set_ready(!service.draining.stop_requested());
  } catch (const Error&) {
    response.set_ready(false);
  }
  return response;
}

}  // namespace

RpcMethods InferenceMethods(Service& service) {
  const std::string prefix = "/inference.GRPCInferenceService/";
  return {
      {prefix + "ServerLive", Immediate<inference::ServerLiveRequest>(Live, /*is_probe=*/true)},
      {prefix + "ServerReady", Immediate<inference::ServerReadyRequest>(
                                   std::bind_front(Ready, std::ref(service)), /*is_probe=*/true)},
      {prefix + "ServerMetadata", Immediate<inference::ServerMetadataRequest>(Metadata)},
      {prefix + "ModelReady",
       Immediate<inference::ModelReadyRequest>(std::bind_front(ModelReady, std::ref(service)))},
      {prefix + "ModelMetadata",
       Immediate<inference::ModelMetadataRequest>([&service](const auto& request) {
         return TensorMetadata(FindVersion(service, request.name(), request.version())->info());
       })},
      {prefix + "ModelInfer", Admitted<inference::ModelInferRequest>(service, Infer)},
  };
}

}  // namespace semscene
