// Runs an OpenVINO graph as an Encoder.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "core/encoder/encoder.h"

namespace ov {
class Core;
class Model;
}  // namespace ov

namespace semscene {

// Both built-in networks were trained on pixels standardised by these, here on a scale of 0 to 255.
inline constexpr std::array<float, 3> kImageNetMean = {123.675F, 116.28F, 103.53F};
inline constexpr std::array<float, 3> kImageNetDeviation = {58.395F, 57.12F, 57.375F};

struct NetworkGraph {
  // Input: u8 RGB, [1, border + rows, border + cols, 3].
  // Outputs: f32 maps [1, channels, rows, cols], finest first, and last the embedding.
  std::shared_ptr<ov::Model> model;
  // Rows above the photo, and columns to its left, that hold kImageNetMean.
  int border = 0;
  // Whether the weights are too large for each worker to have a copy. Sharing costs about 4%.
  bool shares_weights = false;
  // Whether it may run in bf16 on a CPU that has it.
  bool tolerates_bf16 = false;
  float embedding_weight = 1;  // See FeatureLayout.
};

// The one OpenVINO of this process.
ov::Core& Runtime();

Encoders CompileNetwork(const NetworkGraph& graph, int count);

}  // namespace semscene
