#include "core/encoder/mobilenet_layers.h"

#include <fmt/core.h>

#include <cmath>
#include <string>
#include <utility>

#include "core/encoder/network.h"
#include "core/encoder/tensors.h"

namespace semscene {
namespace {

// A "universal inverted bottleneck": depthwise, widen, depthwise, narrow. A kernel of 0 is absent.
struct Bottleneck {
  size_t start_kernel;
  size_t width;
  size_t middle_kernel;
};

class LayerList {
 public:
  explicit LayerList(const v1::Encoder& spec) : spec_(spec) {}

  void Add(const std::string& conv, const std::string& norm, ConvLayer layer) {
    layer.inputs = layers_.empty() ? 3 : layers_.back().outputs;
    if (layer.depthwise) layer.outputs = layer.inputs;
    const auto weights =
        TensorValues(spec_, conv + ".weight",
                     {layer.outputs, layer.inputs_per_output(), layer.kernel, layer.kernel});
    layer.weights.assign(weights.begin(), weights.end());

    const auto of_norm = [&](const char* name) {
      return TensorValues(spec_, norm + name, {layer.outputs});
    };
    const auto gain = of_norm(".weight");
    const auto shift = of_norm(".bias");
    const auto mean = of_norm(".running_mean");
    const auto variance = of_norm(".running_var");
    for (size_t output = 0; output < layer.outputs; ++output) {
      const float factor = gain[output] / std::sqrt(variance[output] + 1e-5F);
      for (float& weight : layer.filter(output)) weight *= factor;
      layer.bias.push_back(shift[output] - mean[output] * factor);
    }
    layers_.push_back(std::move(layer));
  }

  void AddPlain(const std::string& block, ConvLayer layer) {
    Add("blocks." + block + ".conv", "blocks." + block + ".bn1", std::move(layer));
  }

  // The first block halves the size; the others are residual.
  void AddStage(int stage, size_t outputs, const std::vector<Bottleneck>& blocks) {
    for (size_t i = 0; i < blocks.size(); ++i) {
      const auto add = [&](const char* part, ConvLayer layer) {
        const std::string name = fmt::format("blocks.{}.{}.{}", stage, i, part);
        Add(name + ".conv", name + ".bn", std::move(layer));
      };
      const auto [start_kernel, width, middle_kernel] = blocks[i];
      const size_t input = layers_.size() - 1;
      if (start_kernel > 0) {
        add("dw_start", {.kernel = start_kernel, .depthwise = true, .relu = false});
      }
      add("pw_exp", {.outputs = width});
      if (middle_kernel > 0) {
        add("dw_mid", {.kernel = middle_kernel, .stride = i == 0 ? 2U : 1U, .depthwise = true});
      }
      add("pw_proj", {.outputs = outputs, .relu = false, .is_map = i + 1 == blocks.size()});
      if (i > 0) layers_.back().residual = input;
    }
  }

  std::vector<ConvLayer> Take() && { return std::move(layers_); }

 private:
  const v1::Encoder& spec_;
  std::vector<ConvLayer> layers_;
};

void AbsorbPixelStandardisation(ConvLayer& stem) {
  for (size_t output = 0; output < stem.outputs; ++output) {
    const std::span<float> filter = stem.filter(output);
    for (size_t i = 0; i < filter.size(); ++i) {
      filter[i] /= kImageNetDeviation[stem.input_of(output, i)];
      stem.bias[output] -= filter[i] * kImageNetMean[stem.input_of(output, i)];
    }
  }
}

}  // namespace

std::vector<ConvLayer> MobileNetLayers(const v1::Encoder& spec) {
  LayerList list(spec);
  list.Add("conv_stem", "bn1", {.outputs = 32, .kernel = 3, .stride = 2});
  list.AddPlain("0.0", {.outputs = 32, .kernel = 3, .stride = 2});
  list.AddPlain("0.1", {.outputs = 32});
  list.AddPlain("1.0", {.outputs = 96, .kernel = 3, .stride = 2});
  list.AddPlain("1.1", {.outputs = 64, .is_map = true});
  list.AddStage(2, 96,
                {{5, 192, 5}, {0, 192, 3}, {0, 192, 3}, {0, 192, 3}, {0, 192, 3}, {3, 384, 0}});
  list.AddStage(3, 128,
                {{3, 576, 3}, {5, 512, 5}, {0, 512, 5}, {0, 384, 5}, {0, 512, 3}, {0, 512, 3}});
  list.AddPlain("4.0", {.outputs = 960, .pooled = true});
  list.Add("conv_head", "norm_head", {.outputs = 1280});

  std::vector<ConvLayer> layers = std::move(list).Take();
  AbsorbPixelStandardisation(layers.front());
  return layers;
}

}  // namespace semscene
