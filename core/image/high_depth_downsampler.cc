#include "core/image/high_depth_downsampler.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <type_traits>
#include <utility>

#include "core/image/colour.h"

namespace semscene {
namespace {

// Larger floating-point samples are markers for missing data.
constexpr float kMaxValidSample = 1e10F;

// The usual range of floating-point samples that reach `level`. Highlights may exceed 1.
float RoundUpFloatRange(float level) {
  if (level < 2) return 1;
  const float range = std::bit_ceil(static_cast<uint64_t>(std::ceil(level)));
  return range <= 32 ? range : std::max(range - 1, 255.0F);
}

}  // namespace

HighDepthDownsampler::HighDepthDownsampler(Size source_size, const DecodeTarget& target,
                                           const SampleFormat& format)
    : crop_(target.region.ToPixels(source_size)),
      size_(target.GetOutputSize(source_size)),
      format_(format),
      column_starts_(ComputeBinStarts(crop_.size.width, size_.width)),
      sums_(size_.area() * format.channel_count()) {}

template <size_t kChannelCount, typename Sample>
void HighDepthDownsampler::Accumulate(std::span<const Sample> samples, int first, int step,
                                      float* sums) {
  const bool premultiply = format_.alpha == AlphaMode::kStraight;
  const size_t color_count = format_.color_count;
  std::array<float, 5> max_samples = max_samples_;
  const Sample* pixel = samples.data();
  const int end = first + static_cast<int>(samples.size() / kChannelCount) * step;
  for (int x = first, column = GetBinIndex(x, crop_.size.width, size_.width);
       x < end && column < size_.width; ++column) {
    std::array<float, kChannelCount> bin_sums{};
    for (const int bin_end = std::min(end, column_starts_[column + 1]); x < bin_end; x += step) {
      std::array<float, kChannelCount> values{};
      for (size_t c = 0; c < kChannelCount; ++c) {
        values[c] = *pixel++;
        if constexpr (std::is_floating_point_v<Sample>) {
          values[c] = values[c] > 0 && values[c] < kMaxValidSample ? values[c] : 0;
        }
        // The top value of a color also marks a hot pixel or missing data.
        const bool is_marker = values[c] == 65535 && c < color_count;
        max_samples[c] = std::max(max_samples[c], is_marker ? 0 : values[c]);
      }
      const float weight = premultiply ? values.back() : 1;
      for (size_t c = 0; c + 1 < kChannelCount; ++c) bin_sums[c] += values[c] * weight;
      bin_sums.back() += values.back();
    }
    for (size_t c = 0; c < kChannelCount; ++c) sums[column * kChannelCount + c] += bin_sums[c];
  }
  max_samples_ = max_samples;
}

template <typename Sample>
void HighDepthDownsampler::AddRow(int y, std::span<const Sample> samples, int first, int step) {
  const size_t channel_count = format_.channel_count();
  samples = ClipRow(crop_, samples, channel_count, y, first, step);
  if (samples.empty()) return;
  if constexpr (std::is_integral_v<Sample>) {
    if (byte_difference_ == 0) {
      for (const uint16_t sample : samples) byte_difference_ |= (sample ^ sample >> 8) & 0xff;
    }
  } else {
    byte_difference_ = 1;
  }
  static constexpr std::array kAccumulators = {
      &HighDepthDownsampler::Accumulate<1, Sample>, &HighDepthDownsampler::Accumulate<2, Sample>,
      &HighDepthDownsampler::Accumulate<3, Sample>, &HighDepthDownsampler::Accumulate<4, Sample>,
      &HighDepthDownsampler::Accumulate<5, Sample>};
  const size_t row = GetBinIndex(y, crop_.size.height, size_.height);
  (this->*kAccumulators[channel_count - 1])(samples, first, step,
                                            &sums_[row * size_.width * channel_count]);
}

template void HighDepthDownsampler::AddRow(int, std::span<const uint16_t>, int, int);
template void HighDepthDownsampler::AddRow(int, std::span<const float>, int, int);

std::vector<float> HighDepthDownsampler::TakeMeans() {
  const std::vector<int> row_starts = ComputeBinStarts(crop_.size.height, size_.height);
  const size_t channel_count = format_.channel_count();
  float* pixel = sums_.data();
  for (int y = 0; y < size_.height; ++y) {
    for (int x = 0; x < size_.width; ++x, pixel += channel_count) {
      const float count =
          (row_starts[y + 1] - row_starts[y]) * (column_starts_[x + 1] - column_starts_[x]);
      float& last = pixel[channel_count - 1];
      const float weight = format_.alpha == AlphaMode::kStraight && last > 0 ? last : count;
      for (size_t c = 0; c + 1 < channel_count; ++c) pixel[c] /= weight;
      last /= count;
    }
  }
  return std::move(sums_);
}

float HighDepthDownsampler::InferWhiteLevel(std::span<const float> means, size_t first_channel,
                                            size_t channel_count, int max_partial_bits) const {
  const float max_sample =
      std::ranges::max(std::span(max_samples_).subspan(first_channel, channel_count));
  if (format_.max_value == 0) {
    std::vector<float> levels;
    for (size_t i = first_channel; i < means.size(); i += format_.channel_count()) {
      // The largest value may be a marker for missing data.
      const float level = std::ranges::max(means.subspan(i, channel_count));
      if (level < 0.999F * max_sample) levels.push_back(level);
    }
    if (levels.empty()) return RoundUpFloatRange(max_sample);
    const auto quantile = levels.begin() + levels.size() * 19 / 20;
    std::ranges::nth_element(levels, quantile);
    return RoundUpFloatRange(*quantile);
  }
  const int bit_count = std::max<int>(8, std::bit_width(static_cast<uint64_t>(max_sample)));
  const double filled_range = std::ldexp(1, bit_count) - 1;
  if (format_.is_range_exact || byte_difference_ == 0 ||
      (format_.max_value <= 65535 && bit_count > max_partial_bits)) {
    return format_.max_value;
  }
  return std::min(format_.max_value, filled_range);
}

Image HighDepthDownsampler::Finish(const ColorEncoding& encoding) {
  const size_t color_count = format_.color_count;
  const size_t channel_count = format_.channel_count();
  std::vector<float> samples = TakeMeans();

  // A well-exposed image in linear light can stay below a quarter of the range, and low CMYK
  // values mean little ink.
  const int max_partial_bits = color_count == 4 ? 0 : IsSrgb(encoding, color_count) ? 14 : 12;
  const float white = InferWhiteLevel(samples, 0, color_count, max_partial_bits);
  const float opaque = InferWhiteLevel(samples, channel_count - 1, 1, max_partial_bits);

  // The colors are packed in place, without their alpha.
  std::vector<uint8_t> alphas(format_.alpha == AlphaMode::kNone ? 0 : size_.area());
  for (size_t i = 0; i < size_.area(); ++i) {
    float scale = 1 / white;
    if (!alphas.empty()) {
      const float alpha = std::min(1.0F, samples[i * channel_count + color_count] / opaque);
      alphas[i] = std::lround(255 * alpha);
      if (format_.alpha == AlphaMode::kPremultiplied && alpha > 0) scale /= alpha;
    }
    for (size_t c = 0; c < color_count; ++c) {
      const float value = std::min(1.0F, samples[i * channel_count + c] * scale);
      samples[i * color_count + c] = format_.is_min_white ? 1 - value : value;
    }
  }
  samples.resize(size_.area() * color_count);
  Image image = ConvertSamplesToSrgb(samples, size_, encoding);
  for (size_t i = 0; i < 3 * alphas.size(); ++i) {
    image.pixels[i] = OverWhite(image.pixels[i], alphas[i / 3]);
  }
  return image;
}

}  // namespace semscene
