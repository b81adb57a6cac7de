#include "core/image/colour.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/simd/simd.h"

namespace semscene {

YccMatrix GetYccMatrix(int code_point, bool full_range) {
  const int black = full_range ? 0 : 16;
  const double y = full_range ? 1 : 255 / 219.0;
  if (code_point == 0) {  // The planes are green, blue and red.
    return {{{{0, 0, y}, {y, 0, 0}, {0, y, 0}}}, {black, black, black}};
  }
  if (code_point == 8) {  // YCgCo.
    return {{{{y, -y, y}, {y, y, 0}, {y, -y, -y}}}, {black, 128, 128}};
  }
  // The fractions of red and blue in the luma.
  std::pair weights(0.299, 0.114);
  if (code_point == 1) weights = {0.2126, 0.0722};
  if (code_point == 7) weights = {0.212, 0.087};
  if (code_point == 9 || code_point == 10) weights = {0.2627, 0.0593};
  const auto [red, blue] = weights;
  const double green = 1 - red - blue;
  const double chroma = full_range ? 2 : 2 * 255 / 224.0;
  return {{{{y, 0, chroma * (1 - red)},
            {y, -chroma * (1 - blue) * blue / green, -chroma * (1 - red) * red / green},
            {y, chroma * (1 - blue), 0}}},
          {black, 128, 128}};
}

void YccToRgb(std::span<uint8_t> pixels, int channels, const YccMatrix& matrix) {
  simd::FixedPointMatrix rows{};
  for (size_t c = 0; c < 3; ++c) {
    rows[c][3] = 32768;
    for (size_t k = 0; k < 3; ++k) {
      rows[c][k] = std::lround(65536 * matrix.weights[c][k]);
      rows[c][3] -= rows[c][k] * matrix.offsets[k];
    }
  }
  simd::TransformColors(pixels, channels, rows);
}

void YccToRgb(std::span<float> pixels, const YccMatrix& matrix) {
  for (size_t i = 0; i < pixels.size(); i += 3) {
    std::array<double, 3> rgb{};
    for (size_t k = 0; k < 9; ++k) {
      rgb[k / 3] += matrix.weights[k / 3][k % 3] * (pixels[i + k % 3] - matrix.offsets[k % 3]);
    }
    for (size_t c = 0; c < 3; ++c) pixels[i + c] = std::clamp(rgb[c] / 255, 0.0, 1.0);
  }
}

std::span<uint8_t> InvertedCmykToRgb(std::span<uint8_t> pixels) {
  const size_t count = pixels.size() / 4;
  for (size_t x = 0; x < count; ++x) {
    const int white = pixels[4 * x + 3];
    for (size_t c = 0; c < 3; ++c) pixels[3 * x + c] = (pixels[4 * x + c] * white + 127) / 255;
  }
  return pixels.first(3 * count);
}

}  // namespace semscene
