// Post-training int8 quantisation of a list of convolutions, from the ranges of their outputs.
#pragma once

#include <cstdint>
#include <vector>

#include "core/encoder/mobilenet_layers.h"

namespace semscene {

// A layer computes (input ∗ weights) · weight_scale + bias. Multiplying a channel of that by its
// `output_scale` gives what the f32 layer would; the next layer reads it unmultiplied.
struct QuantisedLayer {
  std::vector<int8_t> weights;      // Within ±63: with 8 bits, AVX2's sums of pairs would saturate.
  std::vector<float> weight_scale;  // For each output, like the two below.
  std::vector<float> bias;
  std::vector<float> output_scale;
  float peak = 0;  // The magnitude that the output's 8 bits span.
};

// `spec` must have a range for each layer but the last, whose output stays f32.
std::vector<QuantisedLayer> Quantise(std::vector<ConvLayer> layers, const v1::Encoder& spec);

}  // namespace semscene
