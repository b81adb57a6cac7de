#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/encoder/features.h"
#include "core/image/image.h"
#include "semscene/v1/model.pb.h"

namespace semscene {

// Turns pixels into features, on the calling thread. One encoder serves one thread at a time.
class Encoder {
 public:
  virtual ~Encoder() = default;

  virtual const FeatureLayout& layout() const = 0;

  // Stretches `image` to the encoder's square. The result lasts until the next call.
  virtual const Features& Encode(const Image& image) = 0;

  // Encodes `tile_count` parts of `image`, side by side. The embedding is their mean, and each map
  // is theirs joined and averaged down to its usual width. The result lasts until the next call.
  const Features& EncodeTiles(const Image& image, int tile_count);

 private:
  Features tiled_features_;
};

using Encoders = std::vector<std::unique_ptr<Encoder>>;

// One encoder for each of `count` threads. Throws if the weights do not fit the kind.
Encoders MakeEncoders(const v1::Encoder& spec, int count);

// Switches `spec` to int8, with ranges measured on `images`.
void CalibrateInt8(v1::Encoder& spec, std::span<const Image> images, int threads);

// What users type for it, such as "fast".
std::string EncoderName(v1::Encoder::Kind kind);

}  // namespace semscene
