#include "core/description/concept_map.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace semscene {
namespace {

// Which of `cells` equal parts holds the middle of pixel `pixel` of `pixels`.
int CellOf(int pixel, int pixels, int cells) {
  return (int64_t{2} * pixel + 1) * cells / (int64_t{2} * pixels);
}

// The first pixel of part `cell`, and the one after its last. Never empty.
std::pair<int, int> PixelsOf(int cell, int cells, int pixels) {
  const int first = int64_t{cell} * pixels / cells;
  return {first, std::max<int>(first + 1, int64_t{cell + 1} * pixels / cells)};
}

}  // namespace

std::vector<float> CellShares(const ConceptMap& mask, int rows, int cols, size_t width) {
  std::vector<float> shares(width * rows * cols);
  float* cell = shares.data();
  for (int row = 0; row < rows; ++row) {
    const auto [top, bottom] = PixelsOf(row, rows, mask.rows);
    for (int col = 0; col < cols; ++col, cell += width) {
      const auto [left, right] = PixelsOf(col, cols, mask.cols);
      for (int y = top; y < bottom; ++y) {
        for (int x = left; x < right; ++x) {
          if (mask.at(y, x) != kUnlabelled) ++cell[mask.at(y, x)];
        }
      }
      for (size_t id = 0; id < width; ++id) cell[id] /= (bottom - top) * (right - left);
    }
  }
  return shares;
}

ConceptMap LargestShares(const std::vector<float>& shares, int rows, int cols, size_t width) {
  ConceptMap map{rows, cols, std::vector<uint8_t>(shares.size() / width)};
  uint8_t last = 0;
  for (size_t i = 0; i < map.cells.size(); ++i) {
    const float* cell = &shares[i * width];
    // Most cells are like the one before, and nothing can beat more than a half.
    if (cell[last] <= 0.5F) last = std::max_element(cell, cell + width) - cell;
    map.cells[i] = cell[last] > 0 ? last : kUnlabelled;
  }
  return map;
}

std::vector<float> AreaShares(const std::vector<float>& shares, size_t width, size_t concepts) {
  std::vector<float> areas(width);
  for (size_t start = 0; start < shares.size(); start += width) {
    for (size_t id = 0; id < width; ++id) areas[id] += shares[start + id];
  }
  areas.resize(concepts);
  if (const float total = std::accumulate(areas.begin(), areas.end(), 0.0F); total > 0) {
    for (float& area : areas) area /= total;
  }
  return areas;
}

ConceptMap CropConceptMap(const ConceptMap& map, const Region& region) {
  if (region == Region()) return map;
  const Rect rect = region.ToPixels({map.cols, map.rows});
  ConceptMap cropped{rect.size.height, rect.size.width};
  for (int row = rect.top; row < rect.bottom(); ++row) {
    for (int col = rect.left; col < rect.right(); ++col) cropped.cells.push_back(map.at(row, col));
  }
  return cropped;
}

ConceptMap PadConceptMap(const ConceptMap& map, const Region& region) {
  if (region == Region() || map.cells.empty()) return map;
  constexpr int kMaxPaddedLength = 256;
  const Size size{
      std::min<int>(kMaxPaddedLength, std::lround(map.cols / (region.right - region.left))),
      std::min<int>(kMaxPaddedLength, std::lround(map.rows / (region.bottom - region.top)))};
  const Rect rect = region.ToPixels(size);
  ConceptMap padded{size.height, size.width, std::vector<uint8_t>(size.area(), kUnlabelled)};
  for (int y = 0; y < rect.size.height; ++y) {
    for (int x = 0; x < rect.size.width; ++x) {
      padded.cells[(rect.top + y) * size.width + rect.left + x] =
          map.at(CellOf(y, rect.size.height, map.rows), CellOf(x, rect.size.width, map.cols));
    }
  }
  return padded;
}

Agreement CompareWithMask(const ConceptMap& map, const ConceptMap& mask) {
  std::vector<int> col_of(mask.cols);
  for (int x = 0; x < mask.cols; ++x) col_of[x] = CellOf(x, mask.cols, map.cols);
  Agreement agreement;
  for (int y = 0; y < mask.rows; ++y) {
    const int row = CellOf(y, mask.rows, map.rows);
    for (int x = 0; x < mask.cols; ++x) {
      if (mask.at(y, x) == kUnlabelled) continue;
      ++agreement.labelled;
      if (mask.at(y, x) == map.at(row, col_of[x])) ++agreement.right;
    }
  }
  return agreement;
}

}  // namespace semscene
