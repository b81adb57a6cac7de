#pragma once

#include <span>
#include <vector>

#include "core/description/description.h"
#include "core/encoder/features.h"
#include "core/simd/simd.h"
#include "semscene/v1/model.pb.h"

namespace semscene {

// Finds concepts in an encoder's features. A cell's probabilities are the softmax of a sum: a 1x1
// convolution of each map, stretched to the finest; one of the embedding, which tells each cell
// what kind of photo it is in; and a bias for the cell's row.
//
// The weights are a matrix with a column for each concept, padded to width(). Its rows are the
// channels of each map, those of the embedding, and the biases. Const methods are thread-safe.
class ConceptHead {
 public:
  // With all weights 0.
  ConceptHead(FeatureLayout layout, size_t concepts);
  // Throws if the weights do not fit.
  ConceptHead(FeatureLayout layout, size_t concepts, const v1::ConceptHead& saved);

  v1::ConceptHead Save() const;

  const MapShape& grid() const { return layout_.maps.front(); }
  size_t width() const { return width_; }
  // The number of weight rows before the biases.
  size_t channels() const { return first_row_.back() + layout_.embedding; }
  std::span<float> weights() { return weights_; }

  // [cell of grid()][concept, padded to width()].
  std::vector<float> Probabilities(const Features& features) const;

  Objects FindObjects(const Features& features) const;

  // Given a loss's derivative by the sums under the softmax, laid out like Probabilities(), adds
  // its derivative by the weights to `gradient`.
  void AddGradient(const Features& features, std::vector<float> by_sums,
                   std::span<float> gradient) const;

 private:
  FeatureLayout layout_;
  size_t concepts_;
  size_t width_;
  // The embedding counts as one more map, of one cell.
  std::vector<MapShape> levels_;
  std::vector<size_t> first_row_;                 // Of each level's weights.
  std::vector<std::vector<simd::Blend>> blends_;  // To each level's cells from the next's.
  std::vector<float> weights_;
};

inline simd::MatrixView ChannelsByCells(const std::vector<float>& map, const MapShape& shape) {
  return {map.data(), static_cast<size_t>(shape.channels), shape.cells(), shape.cells(), 1};
}

}  // namespace semscene
