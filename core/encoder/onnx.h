// The user's own network as an encoder; docs/training.md has the contract.
#pragma once

#include <filesystem>
#include <vector>

#include "core/encoder/encoder.h"

namespace semscene {

struct OnnxOptions {
  // For a network that takes any size. If 0, 224.
  int side = 0;
  // For red, green and blue, or one for all, on a scale of 0 to 1. If empty, ImageNet's.
  std::vector<float> pixel_mean;
  std::vector<float> pixel_deviation;
};

// Throws, naming the file and the cause, if the network breaks the contract.
v1::Encoder OnnxEncoderSpec(const std::filesystem::path& path, const OnnxOptions& options = {});

Encoders OnnxEncoders(const v1::Encoder& spec, int count);

}  // namespace semscene
