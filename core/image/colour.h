// Conversions to opaque RGB.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace semscene {

inline uint8_t OverWhite(uint8_t value, uint8_t alpha) {
  const uint16_t ink = (255 - value) * alpha + 127;
  return 255 - ink / 255;
}

// An affine map from 8-bit Y, Cb and Cr to RGB: weights * (ycc - offsets).
struct YccMatrix {
  std::array<std::array<double, 3>, 3> weights;
  std::array<int, 3> offsets;
};

// `code_point` is the MatrixCoefficients of ITU-T H.273. The defaults are JPEG's.
YccMatrix GetYccMatrix(int code_point = 6, bool full_range = true);

// Converts the first three of each pixel's 3 or 4 `channels` from Y, Cb and Cr.
void YccToRgb(std::span<uint8_t> pixels, int channels, const YccMatrix& matrix = GetYccMatrix());

// Converts Y, Cb and Cr on the 8-bit scale to RGB from 0 to 1.
void YccToRgb(std::span<float> pixels, const YccMatrix& matrix);

// Takes CMYK as JPEG files hold it, inverted, and returns the start of `pixels`, where the RGB is.
std::span<uint8_t> InvertedCmykToRgb(std::span<uint8_t> pixels);

}  // namespace semscene
