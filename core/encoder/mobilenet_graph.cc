#include "core/encoder/mobilenet_graph.h"

#include "base/error.h"
#include "core/encoder/graph_parts.h"
#include "core/encoder/mobilenet_layers.h"
#include "core/encoder/quantise.h"

namespace semscene {
namespace {

using graph::Make;
using graph::Value;
namespace op = graph::op;

// OpenVINO turns the operations between two of these into integer ones.
Value EightBits(const Value& x, float low, float high) {
  using graph::Scalar;
  return Make<op::FakeQuantize>(x, Scalar(low), Scalar(high), Scalar(low), Scalar(high), 256);
}

Value WeightsOf(const ConvLayer& layer, const QuantisedLayer* quantised) {
  ov::Shape shape{layer.outputs, layer.inputs_per_output(), layer.kernel, layer.kernel};
  if (layer.depthwise) shape.insert(shape.begin() + 1, 1);
  if (quantised == nullptr) return graph::Floats(shape, layer.weights);
  ov::Shape scale_shape(shape.size(), 1);
  scale_shape[0] = layer.outputs;
  const Value integers = Make<op::Constant>(ov::element::i8, shape, quantised->weights.data());
  return Make<op::Multiply>(Make<op::Convert>(integers, ov::element::f32),
                            graph::Floats(scale_shape, quantised->weight_scale));
}

Value Convolve(const Value& x, const ConvLayer& layer, const QuantisedLayer* quantised,
               std::ptrdiff_t padding) {
  const Value weights = WeightsOf(layer, quantised);
  const ov::Strides stride(2, layer.stride);
  const ov::CoordinateDiff pad(2, padding);
  const ov::Strides dilation(2, 1);
  const Value sum = layer.depthwise
                        ? Make<op::GroupConvolution>(x, weights, stride, pad, pad, dilation)
                        : Make<op::Convolution>(x, weights, stride, pad, pad, dilation);
  return Make<op::Add>(sum, graph::PerChannel(quantised != nullptr ? quantised->bias : layer.bias));
}

}  // namespace

NetworkGraph MobileNetGraph(const v1::Encoder& spec, MobileNetOutputs outputs) {
  if (spec.side() % 2 != 0) throw InvalidInput("its input side is odd");
  const std::vector<ConvLayer> layers = MobileNetLayers(spec);
  const bool int8 = !spec.ranges().empty();
  const std::vector<QuantisedLayer> quantised =
      int8 ? Quantise(layers, spec) : std::vector<QuantisedLayer>();

  // The first layer reads the bytes as they are, so its padding cannot be zeros: it is the input's
  // border. At stride 2 it never reaches the padding below or to the right.
  constexpr int kBorder = 1;
  const auto input = graph::PixelInput(kBorder + spec.side(), kBorder + spec.side());
  Value x = graph::AsMap(input);
  if (int8) x = EightBits(x, 0, 255);

  std::vector<Value> results;
  ov::OutputVector wanted;
  for (size_t i = 0; i < layers.size(); ++i) {
    const ConvLayer& layer = layers[i];
    const bool last = i + 1 == layers.size();
    x = Convolve(x, layer, int8 ? &quantised[i] : nullptr, i == 0 ? 0 : layer.kernel / 2);
    if (layer.residual) x = Make<op::Add>(x, results[*layer.residual]);
    if (layer.relu) x = Make<op::Relu>(x);
    if (layer.pooled) x = Make<op::ReduceMean>(x, graph::Integers({2, 3}), true);
    if (int8 && !last) {
      const float peak = quantised[i].peak;
      x = EightBits(x, layer.relu ? 0 : -peak * 128 / 127, peak);
    }
    results.push_back(x);

    if (int8 && layer.is_map) {
      wanted.push_back(Make<op::Multiply>(x, graph::PerChannel(quantised[i].output_scale)));
    } else if (last || layer.is_map || outputs == MobileNetOutputs::kEveryLayer) {
      wanted.push_back(x);
    }
  }
  return {std::make_shared<ov::Model>(wanted, ov::ParameterVector{input}), kBorder};
}

}  // namespace semscene
