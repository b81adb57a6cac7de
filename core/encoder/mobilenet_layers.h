// MobileNetV4-conv-small (Qin et al., 2024) as a plain list of convolutions.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "semscene/v1/model.pb.h"

namespace semscene {

// Reads the layer before it. Its batch normalisation is folded into the weights and bias.
struct ConvLayer {
  size_t inputs = 0;
  size_t outputs = 0;
  size_t kernel = 1;
  size_t stride = 1;
  bool depthwise = false;
  bool relu = true;
  // An earlier layer whose output is added to this one's.
  std::optional<size_t> residual;
  // Whether the output is averaged over the image.
  bool pooled = false;
  // Whether the output is one of the encoder's maps.
  bool is_map = false;

  std::vector<float> weights;  // [output][input, of which a depthwise layer has one][tap].
  std::vector<float> bias;

  size_t taps() const { return kernel * kernel; }
  size_t inputs_per_output() const { return depthwise ? 1 : inputs; }
  std::span<float> filter(size_t output) {
    return std::span(weights).subspan(output * inputs_per_output() * taps(),
                                      inputs_per_output() * taps());
  }
  // The input channel that element `i` of an output's filter reads.
  size_t input_of(size_t output, size_t i) const { return depthwise ? output : i / taps(); }
};

// The first layer takes pixels from 0 to 255 as they are. The last gives the embedding.
std::vector<ConvLayer> MobileNetLayers(const v1::Encoder& spec);

}  // namespace semscene
