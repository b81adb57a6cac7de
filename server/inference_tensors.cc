#include "server/inference_tensors.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace semscene {
namespace {

constexpr std::string_view kImageInput = "image";
constexpr std::string_view kLabelOutput = "label";
constexpr std::array<std::string_view, 3> kOutputs = {"probabilities", "scores", kLabelOutput};
constexpr size_t kMaxImagesInCall = 128;

template <typename Number>
void AppendRaw(Number number, std::string& raw) {
  raw.append(reinterpret_cast<const char*>(&number), sizeof number);
}

// Each element of a raw BYTES tensor has its length before it.
std::string_view TakeElement(std::string_view& raw) {
  uint32_t size = 0;
  if (raw.size() >= sizeof size) std::memcpy(&size, raw.data(), sizeof size);
  if (raw.size() < sizeof size + size) {
    throw InvalidInput(
        "raw_input_contents is cut short; each image needs its length before it, "
        "in 4 little-endian bytes");
  }
  const std::string_view element = raw.substr(sizeof size, size);
  raw.remove_prefix(sizeof size + size);
  return element;
}

void AppendElement(std::string_view element, std::string& raw) {
  AppendRaw<uint32_t>(element.size(), raw);
  raw += element;
}

// Fills in what the metadata and the tensor itself have in common.
void DescribeOutput(std::string_view name, int64_t images, int64_t classes, auto& tensor) {
  tensor.set_name(std::string(name));
  tensor.set_datatype(name == kLabelOutput ? "BYTES" : "FP32");
  tensor.add_shape(images);
  if (name != kLabelOutput) tensor.add_shape(classes);
}

// How many of the best classes Triton's classification extension asks for; 0 for plain numbers.
int64_t TopClassesWanted(const inference::ModelInferRequest::InferRequestedOutputTensor& output) {
  const auto found = output.parameters().find("classification");
  if (found == output.parameters().end()) return 0;
  if (!found->second.has_int64_param() || found->second.int64_param() < 0) {
    throw InvalidInput("the parameter \"classification\" must be an int64_param, 0 or more");
  }
  return found->second.int64_param();
}

void CheckOutputs(const inference::ModelInferRequest& request) {
  if (std::cmp_greater(request.outputs_size(), 2 * kOutputs.size())) {
    throw InvalidInput("the request repeats its outputs; ask for each once");
  }
  for (const auto& output : request.outputs()) {
    if (std::ranges::count(kOutputs, output.name()) == 0) {
      throw InvalidInput("there is no output \"{}\"; ask for probabilities, scores or label",
                         Printable(output.name().substr(0, 100)));
    }
    if (TopClassesWanted(output) > 0 && output.name() == kLabelOutput) {
      throw InvalidInput("\"classification\" is for probabilities or scores, not label");
    }
  }
}

void AddOutput(std::string_view name, int64_t top, std::span<const v1::ClassifyResponse> answers,
               inference::ModelInferResponse& response) {
  const int classes = answers.front().classes_size();
  top = std::min<int64_t>(top, classes);
  auto& tensor = *response.add_outputs();
  DescribeOutput(name, answers.size(), top > 0 ? top : classes, tensor);
  if (top > 0) tensor.set_datatype("BYTES");
  std::string& raw = *response.add_raw_output_contents();
  for (const v1::ClassifyResponse& answer : answers) {
    const auto score = [&](int i) { return answer.classes(i).score(); };
    const auto value = [&](int i) {
      return name == "scores" ? score(i) : answer.classes(i).probability();
    };
    if (name == kLabelOutput) {
      AppendElement(answer.label(), raw);
    } else if (top == 0) {
      for (int i = 0; i < classes; ++i) AppendRaw(value(i), raw);
    } else {
      std::vector<int> order(classes);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, std::greater(), score);
      for (const int i : std::span(order).first(top)) {
        AppendElement(fmt::format("{:.6f}:{}:{}", value(i), i, answer.classes(i).name()), raw);
      }
    }
  }
}

}  // namespace

inference::ModelMetadataResponse TensorMetadata(const v1::ModelInfo& model) {
  inference::ModelMetadataResponse metadata;
  metadata.set_name(model.name());
  metadata.add_versions(model.version());
  metadata.set_platform("semscene");
  auto& input = *metadata.add_inputs();
  input.set_name(std::string(kImageInput));
  input.set_datatype("BYTES");
  input.add_shape(-1);
  for (const std::string_view name : kOutputs) {
    DescribeOutput(name, -1, model.classes_size(), *metadata.add_outputs());
  }
  for (int i = 0; i < model.classes_size(); ++i) {
    (*metadata.mutable_properties())[fmt::format("class_{}", i)] = model.classes(i);
  }
  return metadata;
}

std::vector<v1::ClassifyRequest> UnpackImages(inference::ModelInferRequest& request) {
  if (request.inputs_size() != 1 || request.inputs(0).name() != kImageInput ||
      request.inputs(0).datatype() != "BYTES") {
    throw InvalidInput("the model takes one input, \"{}\", of type BYTES", kImageInput);
  }
  CheckOutputs(request);
  auto& input = *request.mutable_inputs(0);
  if (input.shape_size() != 1 || input.shape(0) < 1 ||
      std::cmp_greater(input.shape(0), kMaxImagesInCall)) {
    throw InvalidInput("the input's shape must be [N], with N from 1 to {}", kMaxImagesInCall);
  }
  auto& typed = *input.mutable_contents()->mutable_bytes_contents();
  const bool is_raw = request.raw_input_contents_size() == 1 && typed.empty();
  if (!is_raw && (request.raw_input_contents_size() > 0 || typed.size() != input.shape(0))) {
    throw InvalidInput("send either one raw_input_contents, or one bytes_contents for each image");
  }

  std::vector<v1::ClassifyRequest> images(input.shape(0));
  std::string contents = is_raw ? std::move(*request.mutable_raw_input_contents(0)) : "";
  std::string_view raw = contents;
  for (size_t i = 0; i < images.size(); ++i) {
    images[i].set_id(request.id());
    const std::string_view element = is_raw ? TakeElement(raw) : std::string_view();
    if (!is_raw) {
      images[i].set_image(std::move(typed[i]));
    } else if (images.size() == 1 && raw.empty()) {  // The usual case needs no second buffer.
      contents.erase(0, sizeof(uint32_t));
      images[i].mutable_image()->swap(contents);
    } else {
      images[i].mutable_image()->assign(element);
    }
  }
  if (!raw.empty()) throw InvalidInput("raw_input_contents holds more images than the shape says");
  return images;
}

inference::ModelInferResponse PackAnswers(const inference::ModelInferRequest& request,
                                          std::span<const v1::ClassifyResponse> answers) {
  inference::ModelInferResponse response;
  response.set_id(request.id());
  response.set_model_name(answers.front().model());
  response.set_model_version(answers.front().model_version());
  if (request.outputs().empty()) {
    for (const std::string_view name : kOutputs) AddOutput(name, 0, answers, response);
  }
  for (const auto& output : request.outputs()) {
    AddOutput(output.name(), TopClassesWanted(output), answers, response);
  }
  return response;
}

}  // namespace semscene
