#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/image/color_profile.h"
#include "core/image/decode_target.h"

namespace semscene {

enum class AlphaMode { kNone, kStraight, kPremultiplied };

struct SampleFormat {
  int color_count = 3;                 // 1 for gray, 3 for RGB, 4 for CMYK.
  AlphaMode alpha = AlphaMode::kNone;  // Alpha follows the colors.
  // The largest value of the sample type; 0 for floating point.
  double max_value = 65535;
  // Whether the file states its bit depth, so that the white level need not be inferred.
  bool is_range_exact = false;
  bool is_min_white = false;

  size_t channel_count() const { return color_count + (alpha == AlphaMode::kNone ? 0 : 1); }
};

// The counterpart of Shrinker for samples that must not be rounded to 8 bits before their range is
// known and their color encoding is applied.
class HighDepthDownsampler {
 public:
  HighDepthDownsampler(Size source_size, const DecodeTarget& target, const SampleFormat& format);

  // Adds interleaved samples to row `y`, at columns first, first + step, and so on. Negative and
  // non-finite samples, which mark missing data, count as 0. `Sample` is uint16_t or float.
  template <typename Sample>
  void AddRow(int y, std::span<const Sample> samples, int first = 0, int step = 1);

  // Returns the means in the samples' own units: `channel_count` for each output pixel, with the
  // colors not premultiplied unless they were stored so. Call either this or Finish(), once.
  std::vector<float> TakeMeans();

  // Returns sRGB over white. The white level is inferred from the samples, so that 10-bit values in
  // 16-bit samples are not read as nearly black.
  Image Finish(const ColorEncoding& encoding);

  Size size() const { return size_; }

 private:
  template <size_t kChannelCount, typename Sample>
  void Accumulate(std::span<const Sample> samples, int first, int step, float* sums);
  float InferWhiteLevel(std::span<const float> means, size_t first_channel, size_t channel_count,
                        int max_partial_bits) const;

  Rect crop_;
  Size size_;
  SampleFormat format_;
  std::vector<int> column_starts_;
  std::vector<float> sums_;
  std::array<float, 5> max_samples_{};
  // Stays 0 if each 16-bit sample is an 8-bit value times 257, which proves the full range.
  uint16_t byte_difference_ = 0;
};

}  // namespace semscene
