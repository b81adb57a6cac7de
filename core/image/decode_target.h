#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/image/image.h"

namespace semscene {

// The part of an image to decode, and its resolution. Both refer to the image as it is stored,
// before any rotation.
struct DecodeTarget {
  // Each dimension of the result is at least this and less than twice this, unless the source
  // region is smaller.
  Size min_size;
  Region region;
  // With a region: the `min_size` for which Decoder::MemoryBytes() was budgeted. A decoder gives
  // less than `min_size` rather than exceed that budget.
  std::optional<Size> whole_min_size;

  // Divides each dimension of the region by the largest integer that leaves at least `min_size`.
  Size GetOutputSize(Size source_size) const {
    const Size size = region.ToPixels(source_size).size;
    return {size.width / std::max(1, size.width / min_size.width),
            size.height / std::max(1, size.height / min_size.height)};
  }
};

// The index of the bin that holds `position`, when `source_length` pixels form `bin_count` bins.
inline int GetBinIndex(int position, int source_length, int bin_count) {
  return int64_t{position} * bin_count / source_length;
}

// The first position of each such bin, and then `source_length`.
inline std::vector<int> ComputeBinStarts(int source_length, int bin_count) {
  std::vector<int> starts(bin_count + 1);
  for (int i = 0; i <= bin_count; ++i) {
    starts[i] = (int64_t{i} * source_length + bin_count - 1) / bin_count;
  }
  return starts;
}

// `samples` holds pixels of row `y`, at columns first, first + step, and so on. Returns those
// inside `crop`, and makes `y` and `first` relative to it.
template <typename Sample>
std::span<Sample> ClipRow(const Rect& crop, std::span<Sample> samples, size_t channel_count, int& y,
                          int& first, int step) {
  const auto count_before = [&](int column) {
    return std::min<size_t>(std::max(0, column - first + step - 1) / step,
                            samples.size() / channel_count);
  };
  const size_t begin = count_before(crop.left);
  const size_t end = y >= crop.top && y < crop.bottom() ? count_before(crop.right()) : begin;
  y -= crop.top;
  first += static_cast<int>(begin) * step - crop.left;
  return samples.subspan(begin * channel_count, (end - begin) * channel_count);
}

}  // namespace semscene
