#include "core/encoder/onnx.h"

#include <algorithm>
#include <cmath>
#include <openvino/runtime/core.hpp>

#include "base/error.h"
#include "base/text.h"
#include "core/encoder/graph_parts.h"
#include "core/encoder/network.h"
#include "core/encoder/onnx_file.h"

namespace semscene {
namespace {

using graph::Make;
using graph::Value;
namespace op = graph::op;

constexpr size_t kMostMaps = 3;
constexpr size_t kMostMapSide = 64;
constexpr size_t kMostChannels = 8192;

// Turns OpenVINO's exceptions, which end with the cause, into ours.
template <typename Work>
auto WithOpenVino(const Work& work) {
  try {
    return work();
  } catch (const ov::Exception& error) {
    std::string text(Trimmed(error.what()));
    text.erase(0, std::min(text.rfind("Summary:"), text.rfind('\n') + 1));
    std::ranges::replace(text, '\n', ' ');
    throw InvalidInput("the network cannot be run: {}", text);
  }
}

struct ImageInput {
  std::shared_ptr<ov::Model> network;  // With a fixed input shape.
  size_t rows = 0;
  size_t cols = 0;
};

ImageInput ReadNetwork(const std::string& bytes, int free_side) {
  CheckOnnxIsWhole(bytes);
  const std::shared_ptr<ov::Model> network = Runtime().read_model(bytes, ov::Tensor());
  if (network->inputs().size() != 1) {
    throw InvalidInput("the network has {} inputs; it must have one, the image",
                       network->inputs().size());
  }
  const ov::PartialShape shape = network->input().get_partial_shape();
  const ov::element::Type type = network->input().get_element_type();
  if (!shape.compatible({1, 3, -1, -1}) || !type.is_real()) {
    throw InvalidInput(
        "the network's input is {} {}; it must be floats of shape [1,3,height,width]",
        type.get_type_name(), shape.to_string());
  }
  const auto length = [&](size_t axis) -> size_t {
    return shape.rank().is_static() && shape[axis].is_static() ? shape[axis].get_length()
                                                               : free_side;
  };
  const ImageInput input{network, length(2), length(3)};
  if (std::min(input.rows, input.cols) < 16 || std::max(input.rows, input.cols) > 1024) {
    throw InvalidInput("the network's input must be from 16 to 1024 pixels a side");
  }
  network->reshape(ov::PartialShape(ov::Shape{1, 3, input.rows, input.cols}));
  return input;
}

// The maps, finest first, and then the embedding.
ov::OutputVector FeatureOutputs(const ov::Model& network) {
  ov::OutputVector maps;
  ov::OutputVector vectors;
  ov::OutputVector token_means;
  for (const auto& result : network.get_results()) {
    const Value given = result->input_value(0);
    if (given.get_partial_shape().is_dynamic() || !given.get_element_type().is_real()) continue;
    const Value output = Make<op::Convert>(given, ov::element::f32);
    const ov::Shape& shape = output.get_shape();
    if (shape.size() < 2 || shape[0] != 1 || ov::shape_size(shape) == 0) continue;
    if (ov::shape_size(shape) == shape[1]) {
      vectors.push_back(output);
    } else if (shape.size() == 4) {
      maps.push_back(output);
    } else if (shape.size() == 3) {
      token_means.push_back(Make<op::ReduceMean>(output, graph::Integers({1}), false));
    }
  }
  std::ranges::stable_sort(maps, std::greater(),
                           [](const Value& map) { return map.get_shape()[2]; });
  vectors.insert(vectors.end(), token_means.begin(), token_means.end());
  if (!maps.empty()) {
    vectors.push_back(Make<op::ReduceMean>(maps.back(), graph::Integers({2, 3}), false));
  }
  if (vectors.empty()) {
    throw InvalidInput(
        "the network has no output of floats shaped [1,length], [1,tokens,length] or "
        "[1,channels,rows,cols]");
  }
  std::erase_if(maps, [](const Value& map) {
    return std::max(map.get_shape()[2], map.get_shape()[3]) > kMostMapSide;
  });
  maps.erase(maps.begin(), maps.end() - std::min(maps.size(), kMostMaps));
  maps.push_back(vectors.front());
  for (const Value& output : maps) {
    if (output.get_shape()[1] > kMostChannels) {
      throw InvalidInput("an output of the network has {} channels; the limit is {}",
                         output.get_shape()[1], kMostChannels);
    }
  }
  return maps;
}

std::vector<float> OnByteScale(const google::protobuf::RepeatedField<float>& values) {
  return {255 * values[0], 255 * values[1], 255 * values[2]};
}

void SetPerColour(std::span<const float> given, std::span<const float> on_byte_scale,
                  google::protobuf::RepeatedField<float>& field) {
  if (given.size() == 2 || given.size() > 3 ||
      !std::ranges::all_of(given, [](float value) { return std::abs(value) <= 1; })) {
    throw InvalidInput("the pixels' mean and deviation are each one or three numbers from 0 to 1");
  }
  for (size_t i = 0; i < 3; ++i) {
    field.Add(given.empty() ? on_byte_scale[i] / 255 : given[i % given.size()]);
  }
}

}  // namespace

v1::Encoder OnnxEncoderSpec(const std::filesystem::path& path, const OnnxOptions& options) {
  v1::Encoder spec;
  spec.set_kind(v1::Encoder::ONNX);
  SetPerColour(options.pixel_mean, kImageNetMean, *spec.mutable_pixel_mean());
  SetPerColour(options.pixel_deviation, kImageNetDeviation, *spec.mutable_pixel_deviation());
  if (std::ranges::min(spec.pixel_deviation()) < 1e-3F) {
    throw InvalidInput("the pixels' deviation must be 0.001 or more");
  }
  Concerning(path.string(), [&] {
    spec.set_onnx(ReadWholeOnnx(path));
    WithOpenVino([&] {
      const ImageInput input = ReadNetwork(spec.onnx(), options.side > 0 ? options.side : 224);
      FeatureOutputs(*input.network);
      spec.set_side(std::max(input.rows, input.cols));
    });
    if (options.side > 0 && options.side != spec.side()) {
      throw InvalidInput("the network takes only a side of {}, not {}", spec.side(), options.side);
    }
  });
  return spec;
}

Encoders OnnxEncoders(const v1::Encoder& spec, int count) {
  return WithOpenVino([&] {
    const auto [network, rows, cols] = ReadNetwork(spec.onnx(), spec.side());
    const auto pixels = graph::PixelInput(rows, cols);
    const Value floats = network->get_parameters().front();
    const Value standardised =
        Make<op::Convert>(graph::Standardised(pixels, OnByteScale(spec.pixel_mean()),
                                              OnByteScale(spec.pixel_deviation())),
                          floats.get_element_type());
    for (const auto& reader : floats.get_target_inputs())
      reader.replace_source_output(standardised);
    return CompileNetwork({.model = std::make_shared<ov::Model>(FeatureOutputs(*network),
                                                                ov::ParameterVector{pixels}),
                           .shares_weights = spec.onnx().size() > size_t{32} << 20},
                          count);
  });
}

}  // namespace semscene
