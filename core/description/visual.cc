#include "core/description/visual.h"

#include <cmath>
#include <numbers>
#include <utility>

#include "core/description/concept_head.h"
#include "core/simd/simd.h"

namespace semscene {

Pooler::Pooler(FeatureLayout layout) : layout_(std::move(layout)) {
  for (const MapShape& map : layout_.visual_maps()) {
    auto& weights = cell_weights_.emplace_back(map.cells() * simd::kFloatBlock);
    for (size_t cell = 0; cell < map.cells(); ++cell) {
      const size_t row = cell / map.cols;
      for (size_t moment = 0; moment < kMoments; ++moment) {
        // The first terms of an orthonormal cosine series down the rows.
        const double wave = std::cos(moment * std::numbers::pi * (row + 0.5) / map.rows);
        weights[cell * simd::kFloatBlock + moment] =
            wave * (moment == 0 ? 1 : std::numbers::sqrt2) / map.cells();
      }
    }
  }
}

size_t Pooler::size() const {
  size_t size = layout_.embedding;
  for (const MapShape& map : layout_.visual_maps()) size += map.channels * kMoments;
  return size;
}

std::vector<float> Pooler::Pool(const Features& features) const {
  std::vector<float> pooled;
  pooled.reserve(size());
  for (size_t i = 0; i < cell_weights_.size(); ++i) {
    std::vector<float> moments(layout_.maps[i].channels * simd::kFloatBlock);
    simd::MultiplyAdd(ChannelsByCells(features.maps[i], layout_.maps[i]), cell_weights_[i].data(),
                      simd::kFloatBlock, moments.data());
    for (auto channel = moments.begin(); channel != moments.end(); channel += simd::kFloatBlock) {
      pooled.insert(pooled.end(), channel, channel + kMoments);
    }
  }
  pooled.insert(pooled.end(), features.embedding.begin(), features.embedding.end());
  return pooled;
}

PackedVector Standardise(std::vector<float> pooled, const v1::Standardisation& standardisation) {
  const float* mean = standardisation.mean().data();
  const float* scale = standardisation.scale().data();
  for (size_t i = 0; i < pooled.size(); ++i) pooled[i] = (pooled[i] - mean[i]) * scale[i];
  return Pack(pooled);
}

}  // namespace semscene
