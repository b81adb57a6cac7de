#include <algorithm>
#include <ranges>

#include "core/encoder/encoder.h"

namespace semscene {

const Features& Encoder::EncodeTiles(const Image& image, int tile_count) {
  if (tile_count == 1) return Encode(image);
  Features& merged = tiled_features_;
  merged = {.embedding = std::vector<float>(layout().embedding)};
  for (const MapShape& shape : layout().maps) merged.maps.emplace_back(shape.size());

  const float weight = 1.0F / tile_count;
  for (int tile = 0; tile < tile_count; ++tile) {
    const Region region{.left = 1.0 * tile / tile_count, .right = (tile + 1.0) / tile_count};
    const Features& features = Encode(CropImage(image, region.ToPixels(image.size)));
    for (auto [sum, value] : std::views::zip(merged.embedding, features.embedding)) {
      sum += weight * value;
    }
    for (size_t map = 0; map < merged.maps.size(); ++map) {
      const int cols = layout().maps[map].cols;
      for (int col = 0; col < cols; ++col) {
        float* const sums = &merged.maps[map][(tile * cols + col) / tile_count];
        const float* const values = &features.maps[map][col];
        for (size_t i = 0; i < merged.maps[map].size(); i += cols) sums[i] += weight * values[i];
      }
    }
  }
  return merged;
}

}  // namespace semscene
