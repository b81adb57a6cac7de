// The inner loops, in the widest vectors that the CPU has, chosen at run time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace semscene::simd {

// Rows must be padded with zeros to a multiple of this many floats, or of this many bytes.
inline constexpr size_t kFloatBlock = 16;
inline constexpr size_t kByteBlock = 32;

constexpr size_t RoundUp(size_t count, size_t block) { return (count + block - 1) / block * block; }

// Element (i, j) is data[i * row_stride + j * col_stride], so a transpose is a view too.
struct MatrixView {
  const float* data;
  size_t rows;
  size_t cols;
  size_t row_stride;
  size_t col_stride;

  MatrixView Transposed() const { return {data, cols, rows, col_stride, row_stride}; }
};

// c += a × b. `b` and `c` are row-major and `width` wide, a multiple of kFloatBlock.
void MultiplyAdd(const MatrixView& a, const float* b, size_t width, float* c);

// out = matrix × vector. The matrix is row-major, with a row for each element of `out`.
void MultiplyVector(const float* matrix, std::span<const float> vector, std::span<float> out);

// Four rows of a matrix, each with a weight.
struct Blend {
  std::array<uint32_t, 4> rows;
  std::array<float, 4> weights;
};

// Sets row i of `out` to blends[i] of the rows of `matrix`. Both are `width` wide.
void BlendRows(std::span<const Blend> blends, const float* matrix, size_t width, float* out);

// Replaces the first `count` values of each `width`-wide row by their softmax, and the rest by 0.
void SoftmaxRows(std::span<float> values, size_t width, size_t count);

// out[i] = query · row rows[i] of `matrix`, whose rows are as long as `query`. Exact.
void DotProducts(std::span<const int16_t> query, const int8_t* matrix,
                 std::span<const uint32_t> rows, std::span<int32_t> out);

// out[i] = Σ min(query, row rows[i] of `matrix`), whose rows are as long as `query`.
void SumsOfMinima(std::span<const float> query, const float* matrix, std::span<const uint32_t> rows,
                  std::span<float> out);

// Rows of three weights and a constant, with 16 fractional bits.
using FixedPointMatrix = std::array<std::array<int32_t, 4>, 3>;

// Applies `matrix` to the first three of each pixel's 3 or 4 channels, rounding down and clamping.
// `pixels` may have any length. Exact.
void TransformColors(std::span<uint8_t> pixels, size_t channel_count,
                     const FixedPointMatrix& matrix);

}  // namespace semscene::simd
