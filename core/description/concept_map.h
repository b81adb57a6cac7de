#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/image/image.h"

namespace semscene {

inline constexpr uint8_t kUnlabelled = 255;
inline constexpr int kMaxConcepts = 255;

// A grid over a whole upright photo, with a concept's id or kUnlabelled in each cell. A mask is a
// concept map with a cell for each pixel.
struct ConceptMap {
  int rows = 0;
  int cols = 0;
  std::vector<uint8_t> cells;  // Row by row.

  uint8_t at(int row, int col) const { return cells[static_cast<size_t>(row) * cols + col]; }
  bool operator==(const ConceptMap&) const = default;
};

// Lays a rows x cols grid over `mask`, and gives the share of each cell that each concept covers:
// [row][col][concept], with `width` values to a cell. Unlabelled pixels leave a cell's sum below 1.
std::vector<float> CellShares(const ConceptMap& mask, int rows, int cols, size_t width);

// The concept with the largest share in each cell of such a grid; kUnlabelled where all are 0.
ConceptMap LargestShares(const std::vector<float>& shares, int rows, int cols, size_t width);

// Each concept's part of all the labelled area in such a grid. All 0 if nothing is labelled.
std::vector<float> AreaShares(const std::vector<float>& shares, size_t width, size_t concepts);

// The part `region` of a map.
ConceptMap CropConceptMap(const ConceptMap& map, const Region& region);

// The inverse: a map of a whole photo, unlabelled outside `region`, which `map` covers.
ConceptMap PadConceptMap(const ConceptMap& map, const Region& region);

struct Agreement {
  int64_t labelled = 0;
  int64_t right = 0;
};

// Counts the labelled pixels of `mask`, and those on which `map`, stretched over it, agrees.
Agreement CompareWithMask(const ConceptMap& map, const ConceptMap& mask);

}  // namespace semscene
