#include "core/simd/simd.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/simd/simd.cc"
#include <hwy/foreach_target.h>
// These two must follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace semscene::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, kFloatBlock>;
using Shorts = hn::CappedTag<int16_t, kByteBlock>;

// Working on several rows at once shares each load of the other operand among them, and keeps
// independent sums in flight.
template <size_t kRows>
HWY_INLINE void MultiplyAddRows(const MatrixView& a, size_t row, const float* b, size_t width,
                                float* c) {
  const Floats d;
  for (size_t col = 0; col < width; col += Lanes(d)) {
    hn::Vec<Floats> sums[kRows];
    for (size_t r = 0; r < kRows; ++r) sums[r] = LoadU(d, c + (row + r) * width + col);
    const float* column = a.data + row * a.row_stride;
    for (size_t k = 0; k < a.cols; ++k, column += a.col_stride) {
      const auto b_row = LoadU(d, b + k * width + col);
      for (size_t r = 0; r < kRows; ++r) {
        sums[r] = MulAdd(Set(d, column[r * a.row_stride]), b_row, sums[r]);
      }
    }
    for (size_t r = 0; r < kRows; ++r) StoreU(sums[r], d, c + (row + r) * width + col);
  }
}

void MultiplyAddImpl(const MatrixView& a, const float* b, size_t width, float* c) {
  size_t row = 0;
  for (; row + 8 <= a.rows; row += 8) MultiplyAddRows<8>(a, row, b, width, c);
  for (; row + 4 <= a.rows; row += 4) MultiplyAddRows<4>(a, row, b, width, c);
  for (; row < a.rows; ++row) MultiplyAddRows<1>(a, row, b, width, c);
}

void MultiplyVectorImpl(const float* matrix, std::span<const float> vector, std::span<float> out) {
  const Floats d;
  for (float& result : out) {
    auto sum = Zero(d);
    for (size_t col = 0; col < vector.size(); col += Lanes(d), matrix += Lanes(d)) {
      sum = MulAdd(LoadU(d, matrix), LoadU(d, &vector[col]), sum);
    }
    result = GetLane(SumOfLanes(d, sum));
  }
}

void BlendRowsImpl(std::span<const Blend> blends, const float* matrix, size_t width, float* out) {
  const Floats d;
  for (const Blend& blend : blends) {
    for (size_t col = 0; col < width; col += Lanes(d), out += Lanes(d)) {
      auto sum = Zero(d);
      for (size_t i = 0; i < blend.rows.size(); ++i) {
        sum = MulAdd(Set(d, blend.weights[i]), LoadU(d, matrix + blend.rows[i] * width + col), sum);
      }
      StoreU(sum, d, out);
    }
  }
}

void SoftmaxRowsImpl(std::span<float> values, size_t width, size_t count) {
  const Floats d;
  const auto counted = [&](size_t col)
                           HWY_ATTR { return FirstN(d, col < count ? count - col : 0); };
  for (float* row = values.data(); row != values.data() + values.size(); row += width) {
    auto peak = Set(d, row[0]);
    for (size_t col = 0; col < count; col += Lanes(d)) {
      peak = IfThenElse(counted(col), Max(peak, LoadU(d, row + col)), peak);
    }
    peak = MaxOfLanes(d, peak);
    auto total = Zero(d);
    for (size_t col = 0; col < width; col += Lanes(d)) {
      // The floor keeps denormal numbers, which are slow, out of all that follows.
      const auto exponent = Max(Sub(LoadU(d, row + col), peak), Set(d, -30.0F));
      const auto power = IfThenElseZero(counted(col), Exp(d, exponent));
      total = Add(total, power);
      StoreU(power, d, row + col);
    }
    total = SumOfLanes(d, total);
    for (size_t col = 0; col < width; col += Lanes(d)) {
      StoreU(Div(LoadU(d, row + col), total), d, row + col);
    }
  }
}

template <size_t kRows>
HWY_INLINE void DotRows(std::span<const int16_t> query, const int8_t* matrix, const uint32_t* rows,
                        int32_t* out) {
  const Shorts d16;
  const hn::Rebind<int8_t, Shorts> d8;
  const hn::RepartitionToWide<Shorts> d32;
  hn::Vec<decltype(d32)> sums[kRows];
  hn::Vec<decltype(d32)> other_sums[kRows];
  for (size_t r = 0; r < kRows; ++r) sums[r] = other_sums[r] = Zero(d32);
  for (size_t col = 0; col < query.size(); col += Lanes(d16)) {
    const auto part = LoadU(d16, &query[col]);
    for (size_t r = 0; r < kRows; ++r) {
      const auto row = PromoteTo(d16, LoadU(d8, matrix + rows[r] * query.size() + col));
      sums[r] = ReorderWidenMulAccumulate(d32, part, row, sums[r], other_sums[r]);
    }
  }
  for (size_t r = 0; r < kRows; ++r) {
    out[r] = GetLane(SumOfLanes(d32, RearrangeToOddPlusEven(sums[r], other_sums[r])));
  }
}

void DotProductsImpl(std::span<const int16_t> query, const int8_t* matrix,
                     std::span<const uint32_t> rows, std::span<int32_t> out) {
  size_t i = 0;
  for (; i + 4 <= rows.size(); i += 4) DotRows<4>(query, matrix, &rows[i], &out[i]);
  for (; i < rows.size(); ++i) DotRows<1>(query, matrix, &rows[i], &out[i]);
}

void SumsOfMinimaImpl(std::span<const float> query, const float* matrix,
                      std::span<const uint32_t> rows, std::span<float> out) {
  const Floats d;
  for (size_t i = 0; i < rows.size(); ++i) {
    const float* row = matrix + rows[i] * query.size();
    auto sum = Zero(d);
    for (size_t col = 0; col < query.size(); col += Lanes(d)) {
      sum = Add(sum, Min(LoadU(d, &query[col]), LoadU(d, row + col)));
    }
    out[i] = GetLane(SumOfLanes(d, sum));
  }
}

void TransformColorsImpl(std::span<uint8_t> pixels, size_t channel_count,
                         const FixedPointMatrix& matrix) {
  constexpr size_t kMaxPixelCount = 16;
  const hn::CappedTag<int32_t, kMaxPixelCount> d;
  const hn::Rebind<uint8_t, decltype(d)> bytes;
  const size_t block_size = Lanes(d) * channel_count;
  uint8_t tail[4 * kMaxPixelCount] = {};
  for (size_t offset = 0; offset < pixels.size(); offset += block_size) {
    const size_t tail_size = pixels.size() - offset < block_size ? pixels.size() - offset : 0;
    std::copy_n(&pixels[offset], tail_size, tail);
    uint8_t* block = tail_size > 0 ? tail : &pixels[offset];
    auto a = Zero(bytes), b = Zero(bytes), c = Zero(bytes), extra = Zero(bytes);
    if (channel_count == 3) {
      LoadInterleaved3(bytes, block, a, b, c);
    } else {
      LoadInterleaved4(bytes, block, a, b, c, extra);
    }
    const auto transform = [&](const std::array<int32_t, 4>& row) HWY_ATTR {
      const auto sum =
          Add(Add(Mul(PromoteTo(d, a), Set(d, row[0])), Mul(PromoteTo(d, b), Set(d, row[1]))),
              Add(Mul(PromoteTo(d, c), Set(d, row[2])), Set(d, row[3])));
      return DemoteTo(bytes, hn::ShiftRight<16>(sum));
    };
    const auto red = transform(matrix[0]), green = transform(matrix[1]),
               blue = transform(matrix[2]);
    if (channel_count == 3) {
      StoreInterleaved3(red, green, blue, bytes, block);
    } else {
      StoreInterleaved4(red, green, blue, extra, bytes, block);
    }
    std::copy_n(tail, tail_size, &pixels[offset]);
  }
}

}  // namespace semscene::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace semscene::simd {

HWY_EXPORT(MultiplyAddImpl);
HWY_EXPORT(MultiplyVectorImpl);
HWY_EXPORT(BlendRowsImpl);
HWY_EXPORT(SoftmaxRowsImpl);
HWY_EXPORT(DotProductsImpl);
HWY_EXPORT(SumsOfMinimaImpl);
HWY_EXPORT(TransformColorsImpl);

void MultiplyAdd(const MatrixView& a, const float* b, size_t width, float* c) {
  HWY_DYNAMIC_DISPATCH(MultiplyAddImpl)(a, b, width, c);
}

void MultiplyVector(const float* matrix, std::span<const float> vector, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(MultiplyVectorImpl)(matrix, vector, out);
}

void BlendRows(std::span<const Blend> blends, const float* matrix, size_t width, float* out) {
  HWY_DYNAMIC_DISPATCH(BlendRowsImpl)(blends, matrix, width, out);
}

void SoftmaxRows(std::span<float> values, size_t width, size_t count) {
  HWY_DYNAMIC_DISPATCH(SoftmaxRowsImpl)(values, width, count);
}

void DotProducts(std::span<const int16_t> query, const int8_t* matrix,
                 std::span<const uint32_t> rows, std::span<int32_t> out) {
  HWY_DYNAMIC_DISPATCH(DotProductsImpl)(query, matrix, rows, out);
}

void SumsOfMinima(std::span<const float> query, const float* matrix, std::span<const uint32_t> rows,
                  std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(SumsOfMinimaImpl)(query, matrix, rows, out);
}

void TransformColors(std::span<uint8_t> pixels, size_t channel_count,
                     const FixedPointMatrix& matrix) {
  HWY_DYNAMIC_DISPATCH(TransformColorsImpl)(pixels, channel_count, matrix);
}

}  // namespace semscene::simd
#endif
