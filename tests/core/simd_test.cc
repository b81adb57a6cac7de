#include "core/simd/simd.h"

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <cmath>
#include <random>
#include <vector>

namespace semscene::simd {
namespace {

// Each test runs once for every instruction set that this CPU has, against plain loops.
class SimdTest : public testing::TestWithParam<int64_t> {
 protected:
  static constexpr size_t kWidth = 3 * kFloatBlock;
  static constexpr size_t kRows = 15;  // 8 + 4 + 3, to reach every unrolling.

  SimdTest() { hwy::SetSupportedTargetsForTest(GetParam()); }
  ~SimdTest() override { hwy::SetSupportedTargetsForTest(0); }

  template <typename T = float>
  std::vector<T> Random(size_t count, float peak = 1) {
    std::vector<T> values(count);
    for (T& value : values) value = std::uniform_real_distribution(-peak, peak)(random_);
    return values;
  }

  static auto Near(const std::vector<float>& values) {
    return testing::Pointwise(testing::FloatNear(1e-5), values);
  }

  const std::vector<uint32_t> some_rows_{14, 0, 3, 3, 9, 1, 7};

 private:
  std::mt19937 random_;
};

INSTANTIATE_TEST_SUITE_P(, SimdTest, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

TEST_P(SimdTest, MultiplyAddTakesATransposedView) {
  constexpr size_t kInner = 7;
  const auto a = Random(kInner * kRows);
  const auto b = Random(kInner * kWidth);
  auto c = Random(kRows * kWidth);
  auto expected = c;
  for (size_t i = 0; i < expected.size(); ++i) {
    for (size_t k = 0; k < kInner; ++k) {
      expected[i] += a[k * kRows + i / kWidth] * b[k * kWidth + i % kWidth];
    }
  }
  MultiplyAdd(MatrixView{a.data(), kInner, kRows, kRows, 1}.Transposed(), b.data(), kWidth,
              c.data());
  EXPECT_THAT(c, Near(expected));
}

TEST_P(SimdTest, MultiplyVector) {
  const auto matrix = Random(kRows * kWidth);
  const auto vector = Random(kWidth);
  std::vector<float> expected(kRows);
  for (size_t i = 0; i < matrix.size(); ++i) expected[i / kWidth] += matrix[i] * vector[i % kWidth];
  std::vector<float> out(kRows);
  MultiplyVector(matrix.data(), vector, out);
  EXPECT_THAT(out, Near(expected));
}

TEST_P(SimdTest, BlendRows) {
  const auto matrix = Random(kRows * kWidth);
  const Blend blend{{2, 14, 0, 2}, {0.1F, 0.2F, 0.3F, 0.4F}};
  std::vector<float> expected(kWidth);
  for (size_t i = 0; i < 4 * kWidth; ++i) {
    expected[i / 4] += blend.weights[i % 4] * matrix[blend.rows[i % 4] * kWidth + i / 4];
  }
  std::vector<float> out(kWidth);
  BlendRows({&blend, 1}, matrix.data(), kWidth, out.data());
  EXPECT_THAT(out, Near(expected));
}

TEST_P(SimdTest, SoftmaxLeavesOutThePaddingAndSurvivesLargeValues) {
  constexpr size_t kCount = 19;
  auto values = Random(kWidth, 5);
  std::vector<float> expected(kWidth);
  float total = 0;
  for (size_t i = 0; i < kCount; ++i) total += expected[i] = std::exp(values[i]);
  for (float& value : expected) value /= total;
  for (float& value : values) value += 100;
  SoftmaxRows(values, kWidth, kCount);
  EXPECT_THAT(values, Near(expected));
}

TEST_P(SimdTest, DotProductsAreExact) {
  constexpr size_t kLength = 67 * kByteBlock;
  const auto query = Random<int16_t>(kLength, 127.9F);
  const auto matrix = Random<int8_t>(kRows * kLength, 127.9F);
  std::vector<int32_t> expected(some_rows_.size());
  for (size_t i = 0; i < expected.size() * kLength; ++i) {
    expected[i / kLength] +=
        query[i % kLength] * matrix[some_rows_[i / kLength] * kLength + i % kLength];
  }
  std::vector<int32_t> out(expected.size());
  DotProducts(query, matrix.data(), some_rows_, out);
  EXPECT_EQ(out, expected);
}

TEST_P(SimdTest, SumsOfMinima) {
  const auto query = Random(kWidth);
  const auto matrix = Random(kRows * kWidth);
  std::vector<float> expected(some_rows_.size());
  for (size_t i = 0; i < expected.size() * kWidth; ++i) {
    expected[i / kWidth] +=
        std::min(query[i % kWidth], matrix[some_rows_[i / kWidth] * kWidth + i % kWidth]);
  }
  std::vector<float> out(expected.size());
  SumsOfMinima(query, matrix.data(), some_rows_, out);
  EXPECT_THAT(out, Near(expected));
}

}  // namespace
}  // namespace semscene::simd
