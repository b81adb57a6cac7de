// Between the Open Inference Protocol's tensors and our own messages.
#pragma once

#include <span>
#include <vector>

#include "inference/inference.pb.h"
#include "semscene/v1/service.pb.h"

namespace semscene {

inference::ModelMetadataResponse TensorMetadata(const v1::ModelInfo& model);

// Moves each image into a request of its own. Throws if the inputs, or the outputs asked for, are
// not ours.
std::vector<v1::ClassifyRequest> UnpackImages(inference::ModelInferRequest& request);

// `answers` must not be empty, and must hold no failure.
inference::ModelInferResponse PackAnswers(const inference::ModelInferRequest& request,
                                          std::span<const v1::ClassifyResponse> answers);

}  // namespace semscene
