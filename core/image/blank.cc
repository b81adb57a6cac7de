// All levels here are of the luma, from 0 to 255.

#include "core/image/blank.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace semscene {
namespace {

// The image is summarized as this many cells in each dimension.
constexpr int kCellCount = 16;
// Structure is the standard deviation that the second differences of the cell means imply. It is
// negligible below this level, or below this multiple of what the pixels' noise would give.
constexpr double kNegligibleStructure = 0.75;
constexpr double kMaxNoiseRatio = 2.2;
// The apex of a radial gradient, or a gradient's color stop, gives up to this much structure.
constexpr double kMaxGradientStructure = 4;
// A gradient has an edge at less than this fraction of its pixels.
constexpr double kMaxEdgeFraction = 0.005;
// A frame whose cell means all lie within this range is flat.
constexpr double kMaxFlatRange = 4;
constexpr double kMaxBlackLevel = 24;

struct CellStatistics {
  double mean = 0;
  // The variance that `mean` would have if the cell's detail were white noise.
  double noise_variance = 0;
};

int GetLuma(const Image& image, int x, int y) {
  const uint8_t* pixel = &image.pixels[3 * (static_cast<size_t>(y) * image.size.width + x)];
  return (pixel[0] + 2 * pixel[1] + pixel[2] + 2) / 4;
}

// Reads every `row_step`th row of the cell.
CellStatistics MeasureCell(const Image& image, int column, int row, int row_step = 1) {
  const Size size{image.size.width / kCellCount, image.size.height / kCellCount};
  int64_t sum = 0;
  int64_t squared_difference_sum = 0;
  for (int y = row * size.height; y < (row + 1) * size.height; y += row_step) {
    for (int x = column * size.width; x < (column + 1) * size.width; ++x) {
      const int luma = GetLuma(image, x, y);
      // Compression and demosaicing correlate adjacent pixels.
      const int difference = luma - GetLuma(image, x < 2 ? x + 2 : x - 2, y);
      sum += luma;
      squared_difference_sum += difference * difference;
    }
  }
  const int row_count = (size.height + row_step - 1) / row_step;
  const double area = size.width * row_count;
  return {sum / area, squared_difference_sum / (2 * area * area)};
}

// Accumulates second differences of cell means.
class StructureEstimate {
 public:
  void Add(const CellStatistics& before, const CellStatistics& cell, const CellStatistics& after) {
    const double difference = before.mean - 2 * cell.mean + after.mean;
    variance_sum_ += difference * difference / 6;
    noise_variance_sum_ += cell.noise_variance;
    ++count_;
  }

  double structure() const { return std::sqrt(variance_sum_ / count_); }
  double noise() const { return std::sqrt(noise_variance_sum_ / count_); }

 private:
  double variance_sum_ = 0;
  double noise_variance_sum_ = 0;
  int count_ = 0;
};

// Whether all but `max_exception_count` cells have one dark level, as under a camera's date stamp.
bool IsNearlyAllBlack(std::span<const CellStatistics> cells, int max_exception_count) {
  const double black = std::ranges::min(cells, {}, &CellStatistics::mean).mean;
  return black <= kMaxBlackLevel && std::ranges::count_if(cells, [&](const CellStatistics& cell) {
                                      return cell.mean > black + kMaxFlatRange;
                                    }) <= max_exception_count;
}

bool HasObviousStructure(const Image& image) {
  std::array<CellStatistics, kCellCount> diagonal;
  StructureEstimate estimate;
  for (int i = 0; i < kCellCount; ++i) {
    diagonal[i] = MeasureCell(image, i, i, /*row_step=*/4);
    if (i >= 2) estimate.Add(diagonal[i - 2], diagonal[i - 1], diagonal[i]);
  }
  return !IsNearlyAllBlack(diagonal, 3) &&
         estimate.structure() > std::max(2 * kMaxGradientStructure, 2.5 * estimate.noise());
}

bool HasEdges(const Image& image, int min_second_difference) {
  size_t edge_count = 0;
  for (int y = 2; y + 2 < image.size.height; ++y) {
    for (int x = 2; x + 2 < image.size.width; ++x) {
      const int center = 2 * GetLuma(image, x, y);
      const int horizontal = GetLuma(image, x - 2, y) + GetLuma(image, x + 2, y) - center;
      const int vertical = GetLuma(image, x, y - 2) + GetLuma(image, x, y + 2) - center;
      if (std::max(std::abs(horizontal), std::abs(vertical)) > min_second_difference) ++edge_count;
    }
    if (edge_count > kMaxEdgeFraction * image.size.area()) return true;
  }
  return false;
}

}  // namespace

bool IsBlankImage(const Image& image) {
  if (std::min(image.size.width, image.size.height) < 2 * kCellCount) {
    for (size_t i = 0; i < image.pixels.size(); ++i) {
      if (std::abs(image.pixels[i] - image.pixels[i % 3]) > kMaxFlatRange) return false;
    }
    return true;
  }
  if (HasObviousStructure(image)) return false;

  std::array<CellStatistics, size_t{kCellCount} * kCellCount> cells;
  StructureEstimate estimate;
  for (int i = 0; i < kCellCount * kCellCount; ++i) {
    cells[i] = MeasureCell(image, i % kCellCount, i / kCellCount);
    if (i % kCellCount >= 2) estimate.Add(cells[i - 2], cells[i - 1], cells[i]);
    if (i / kCellCount >= 2)
      estimate.Add(cells[i - 2 * kCellCount], cells[i - kCellCount], cells[i]);
  }
  const auto [darkest, brightest] = std::ranges::minmax(cells, {}, &CellStatistics::mean);
  const double range = brightest.mean - darkest.mean;
  // An underexposed photo has faint structure, in proportion to its range.
  const double negligible = std::min(kNegligibleStructure, range / 100);
  if (range <= kMaxFlatRange || IsNearlyAllBlack(cells, 15) ||
      estimate.structure() <= std::hypot(negligible, kMaxNoiseRatio * estimate.noise())) {
    return true;
  }
  return estimate.structure() <= kMaxGradientStructure &&
         !HasEdges(image, std::clamp<int>(range / 8, 4, 10));
}

}  // namespace semscene
