#include "core/image/animation.h"

#include <algorithm>
#include <cmath>

#include "core/image/formats.h"

namespace semscene {

bool IsFadingIn(const Image& previous, const Image& next) {
  // Sums over the differences between horizontally adjacent pixels.
  double previous_energy = 0;
  double next_energy = 0;
  double product = 0;
  for (size_t i = 3; i < next.pixels.size(); ++i) {
    const int previous_step = previous.pixels[i] - previous.pixels[i - 3];
    const int next_step = next.pixels[i] - next.pixels[i - 3];
    previous_energy += previous_step * previous_step;
    next_energy += next_step * next_step;
    product += previous_step * next_step;
  }
  constexpr double kMinEnergyGain = 1.02;
  constexpr double kMinCorrelation = 0.3;
  return next_energy > kMinEnergyGain * previous_energy &&
         product > kMinCorrelation * std::sqrt(previous_energy * next_energy);
}

void AnimationCanvas::BeginFrame(const Rect& rect, Disposal disposal, bool blend) {
  if (rect.left < 0 || rect.top < 0 || rect.left > size_.width - rect.size.width ||
      rect.top > size_.height - rect.size.height) {
    throw Undecodable("animation", "a frame lies outside the canvas");
  }
  if (disposal_ == Disposal::kRestore) pixels_ = saved_pixels_;
  for (int y = 0; disposal_ == Disposal::kClear && y < rect_.size.height; ++y) {
    std::fill_n(GetFrameRow(y), 4 * rect_.size.width, 0);
  }
  if (disposal == Disposal::kRestore) saved_pixels_ = pixels_;
  rect_ = rect;
  disposal_ = disposal;
  blend_ = blend;
}

void AnimationCanvas::DrawRow(int y, std::span<const uint8_t> pixels, int first, int step) {
  uint8_t* const row = GetFrameRow(y);
  for (size_t i = 0; i < pixels.size(); i += 4) {
    uint8_t* under = row + 4 * first + i * step;
    const int alpha = pixels[i + 3];
    const int under_alpha = blend_ ? under[3] * (255 - alpha) / 255 : 0;
    under[3] = alpha + under_alpha;
    for (size_t c = 0; c < 3 && under[3] > 0; ++c) {
      under[c] = (pixels[i + c] * alpha + under[c] * under_alpha) / under[3];
    }
  }
}

}  // namespace semscene
