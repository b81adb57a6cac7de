#include "trainer/fit/standardisation.h"

#include <algorithm>
#include <cmath>

#include "core/description/visual.h"
#include "trainer/fit/moments.h"

namespace semscene {

v1::Standardisation FitStandardisation(const FeatureLayout& layout,
                                       std::span<const std::vector<float>> pooled) {
  v1::Standardisation standardisation;
  const auto add_block = [&](size_t length, double weight, size_t moments_each) {
    ChannelMoments moments(length);
    const size_t start = standardisation.mean_size();
    for (const std::vector<float>& row : pooled) moments.Add(std::span(row).subspan(start, length));
    const std::vector<double> spreads = moments.Spreads();
    for (size_t i = 0; i < length; ++i) {
      standardisation.add_mean(moments.Mean(i));
      standardisation.add_scale((i % moments_each == 0 ? weight : weight / 2) /
                                (spreads[i] * std::sqrt(length)));
    }
  };
  for (const MapShape& map : layout.visual_maps()) {
    const double widest = std::ranges::max(layout.maps, {}, &MapShape::channels).channels;
    add_block(map.channels * kMoments, map.channels / widest, kMoments);
  }
  add_block(layout.embedding, layout.embedding_weight, 1);
  return standardisation;
}

}  // namespace semscene
