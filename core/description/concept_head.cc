#include "core/description/concept_head.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"

namespace semscene {
namespace {

// The two coarse positions around a fine one, each with its weight.
std::array<std::pair<int, float>, 2> Neighbours(int position, int fine, int coarse) {
  const float at = std::clamp((position + 0.5F) * coarse / fine - 0.5F, 0.0F, coarse - 1.0F);
  const int low = static_cast<int>(at);
  return {{{low, 1 - (at - low)}, {std::min(low + 1, coarse - 1), at - low}}};
}

std::vector<simd::Blend> Bilinear(const MapShape& fine, const MapShape& coarse) {
  std::vector<simd::Blend> blends(fine.cells());
  for (size_t cell = 0; cell < blends.size(); ++cell) {
    size_t i = 0;
    for (const auto& [row, row_weight] : Neighbours(cell / fine.cols, fine.rows, coarse.rows)) {
      for (const auto& [col, col_weight] : Neighbours(cell % fine.cols, fine.cols, coarse.cols)) {
        blends[cell].rows[i] = row * coarse.cols + col;
        blends[cell].weights[i++] = row_weight * col_weight;
      }
    }
  }
  return blends;
}

void AddScaled(const float* __restrict from, float factor, float* __restrict to, size_t width) {
  for (size_t block = 0; block < width; block += simd::kFloatBlock) {
    for (size_t i = block; i < block + simd::kFloatBlock; ++i) to[i] += factor * from[i];
  }
}

const std::vector<float>& LevelOf(const Features& features, size_t level) {
  return level < features.maps.size() ? features.maps[level] : features.embedding;
}

}  // namespace

ConceptHead::ConceptHead(FeatureLayout layout, size_t concepts)
    : layout_(std::move(layout)),
      concepts_(concepts),
      width_(simd::RoundUp(concepts, simd::kFloatBlock)),
      levels_(layout_.maps),
      first_row_{0} {
  if (layout_.maps.empty()) throw InvalidInput("the encoder gives no map to find concepts in");
  levels_.push_back({.channels = static_cast<int>(layout_.embedding), .rows = 1, .cols = 1});
  for (size_t level = 0; level + 1 < levels_.size(); ++level) {
    first_row_.push_back(first_row_.back() + levels_[level].channels);
    blends_.push_back(Bilinear(levels_[level], levels_[level + 1]));
  }
  weights_.resize((channels() + grid().rows) * width_);
}

ConceptHead::ConceptHead(FeatureLayout layout, size_t concepts, const v1::ConceptHead& saved)
    : ConceptHead(std::move(layout), concepts) {
  const size_t rows = weights_.size() / width_;
  if (std::cmp_not_equal(saved.weights_size(), rows * concepts)) {
    throw InvalidInput("its concept head does not fit its encoder");
  }
  for (size_t row = 0; row < rows; ++row) {
    std::copy_n(saved.weights().data() + row * concepts, concepts, &weights_[row * width_]);
  }
}

v1::ConceptHead ConceptHead::Save() const {
  v1::ConceptHead saved;
  for (auto row = weights_.begin(); row != weights_.end(); row += width_) {
    saved.mutable_weights()->Add(row, row + concepts_);
  }
  return saved;
}

std::vector<float> ConceptHead::Probabilities(const Features& features) const {
  std::vector<float> sums;
  for (size_t level = levels_.size(); level-- > 0;) {
    const std::vector<float> coarser = std::exchange(sums, {});
    sums.resize(levels_[level].cells() * width_);
    if (!coarser.empty()) simd::BlendRows(blends_[level], coarser.data(), width_, sums.data());
    simd::MultiplyAdd(ChannelsByCells(LevelOf(features, level), levels_[level]).Transposed(),
                      &weights_[first_row_[level] * width_], width_, sums.data());
  }
  for (int row = 0, cell = 0; row < grid().rows; ++row) {
    const float* bias = &weights_[(channels() + row) * width_];
    for (int col = 0; col < grid().cols; ++col) AddScaled(bias, 1, &sums[cell++ * width_], width_);
  }
  simd::SoftmaxRows(sums, width_, concepts_);
  return sums;
}

Objects ConceptHead::FindObjects(const Features& features) const {
  return ObjectsFromShares(Probabilities(features), grid().rows, grid().cols, concepts_);
}

void ConceptHead::AddGradient(const Features& features, std::vector<float> by_sums,
                              std::span<float> gradient) const {
  for (size_t cell = 0; cell < grid().cells(); ++cell) {
    AddScaled(&by_sums[cell * width_], 1, &gradient[(channels() + cell / grid().cols) * width_],
              width_);
  }
  for (size_t level = 0; level < levels_.size(); ++level) {
    simd::MultiplyAdd(ChannelsByCells(LevelOf(features, level), levels_[level]), by_sums.data(),
                      width_, &gradient[first_row_[level] * width_]);
    if (level == blends_.size()) break;
    const std::vector<float> finer = std::exchange(by_sums, {});
    by_sums.resize(levels_[level + 1].cells() * width_);
    for (size_t cell = 0; cell < blends_[level].size(); ++cell) {
      const simd::Blend& blend = blends_[level][cell];
      for (size_t i = 0; i < blend.rows.size(); ++i) {
        AddScaled(&finer[cell * width_], blend.weights[i], &by_sums[blend.rows[i] * width_],
                  width_);
      }
    }
  }
}

}  // namespace semscene
