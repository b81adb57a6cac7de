#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace semscene {

struct MapShape {
  int channels = 0;
  int rows = 0;
  int cols = 0;

  size_t cells() const { return static_cast<size_t>(rows) * cols; }
  size_t size() const { return channels * cells(); }
};

// What an encoder gives for every photo.
struct FeatureLayout {
  std::vector<MapShape> maps;  // Finest first.
  size_t embedding = 0;
  // If false, the maps serve only for finding concepts, and V is the embedding alone.
  bool maps_in_visual = true;
  // In V, beside the widest map's 1.
  float embedding_weight = 1;

  std::span<const MapShape> visual_maps() const {
    return std::span(maps).first(maps_in_visual ? maps.size() : 0);
  }
};

struct Features {
  std::vector<std::vector<float>> maps;  // Each is [channel][row][col].
  std::vector<float> embedding;          // Of the photo as a whole.
};

}  // namespace semscene
