#include "core/image/hdr.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <vector>

#include "core/image/color_profile.h"

namespace semscene {
namespace {

constexpr float kReferenceWhiteNits = 203;
// Linear light below this is left unchanged.
constexpr float kKneeLevel = 0.7F;
// The peak is this quantile of the pixels, so that a small light source does not set it.
constexpr double kPeakQuantile = 0.99;

float DecodePqToNits(float signal) {
  const float power = std::pow(signal, 1 / 78.84375F);
  return 10000 * std::pow(std::max(power - 0.8359375F, 0.0F) / (18.8515625F - 18.6875F * power),
                          1 / 0.1593017578125F);
}

float DecodeHlgToSceneLight(float signal) {
  if (signal <= 0.5F) return signal * signal / 3;
  return (std::exp((signal - 0.55991073F) / 0.17883277F) + 0.28466892F) / 12;
}

}  // namespace

void ToneMapToLinear(std::span<float> samples, size_t color_count, int transfer) {
  const auto pixels = samples | std::views::chunk(color_count);
  std::vector<float> levels;
  for (const auto pixel : pixels) {
    float nits_per_unit = 1;
    for (float& value : pixel) {
      value = transfer == Cicp::kPq ? DecodePqToNits(value) : DecodeHlgToSceneLight(value);
    }
    if (transfer == Cicp::kHlg) {
      // The system gamma of a 1,000 cd/m² display is 1.2.
      const float luminance =
          color_count == 1 ? pixel[0] : 0.2627F * pixel[0] + 0.678F * pixel[1] + 0.0593F * pixel[2];
      nits_per_unit = 1000 * std::pow(luminance, 0.2F);
    }
    for (float& value : pixel) value *= nits_per_unit / kReferenceWhiteNits;
    levels.push_back(std::ranges::max(pixel));
  }

  const auto peak = levels.begin() + static_cast<size_t>(kPeakQuantile * levels.size());
  std::ranges::nth_element(levels, peak);
  // Above the knee this is the extended Reinhard curve, which is the identity for a peak of 1.
  const float white = (std::max(*peak, 1.0F) - kKneeLevel) / (1 - kKneeLevel);
  for (const auto pixel : pixels) {
    const float level = std::ranges::max(pixel);
    if (level <= kKneeLevel) continue;
    const float excess = (level - kKneeLevel) / (1 - kKneeLevel);
    const float compressed = excess * (1 + excess / (white * white)) / (1 + excess);
    const float gain = std::lerp(kKneeLevel, 1.0F, compressed) / level;
    for (float& value : pixel) value = std::min(1.0F, value * gain);
  }
}

}  // namespace semscene
