// V: a photo's look, pooled from its features.
#pragma once

#include <span>
#include <vector>

#include "core/description/packed_vector.h"
#include "core/encoder/features.h"
#include "semscene/v1/model.pb.h"

namespace semscene {

// Each channel of each map gives this many numbers: its mean, how much more of it is at the top
// than at the bottom, and how much more at both than in the middle. None tells left from right.
inline constexpr size_t kMoments = 3;

class Pooler {
 public:
  explicit Pooler(FeatureLayout layout);

  // Of what Pool() gives.
  size_t size() const;

  // [map][channel][moment], then the embedding.
  std::vector<float> Pool(const Features& features) const;

 private:
  FeatureLayout layout_;
  std::vector<std::vector<float>> cell_weights_;  // [map][cell][moment, padded].
};

PackedVector Standardise(std::vector<float> pooled, const v1::Standardisation& standardisation);

}  // namespace semscene
