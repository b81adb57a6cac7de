#include "core/image/decode.h"

#include <random>
#include <string>
#include <vector>

#include "core/image/shrinker.h"
#include "support/files.h"

namespace semscene {
namespace {

TEST(DecodeTest, NamesWhatIsWrongWithAFileThatIsNoImage) {
  const auto expect_refused = [](const std::string& bytes, const std::string& cause) {
    EXPECT_THAT([&] { DecodeImage(bytes, 192); }, test::FailsWith(cause));
    EXPECT_LE(DecodeMemoryBytes(bytes), 1 << 20);
  };
  expect_refused("", "empty");
  expect_refused("BMW cars, 2019 to 2021", "not a JPEG");
  expect_refused(std::string("\0\0\0\x14"
                             "ftypisom\0\0\0\0mp41",
                             20),
                 "not a JPEG");
  expect_refused("P6 0 0 255\n", "no pixels");
  expect_refused("P6 70000 1 255\n", "65535 a side");
}

TEST(ShrinkerTest, AveragesTheSameInAnyOrder) {
  const Size size{61, 1201};
  std::mt19937 random(1);
  std::vector<uint8_t> pixels(3 * size.area());
  for (uint8_t& value : pixels) value = 200 + random() % 56;

  // Each of the 4 x 4 results covers 300 rows, more than 16 bits can sum.
  std::vector<double> sums(48), counts(48);
  for (size_t i = 0; i < pixels.size(); ++i) {
    const size_t x = i / 3 % size.width, y = i / 3 / size.width;
    const size_t cell = 3 * (y * 4 / size.height * 4 + x * 4 / size.width) + i % 3;
    sums[cell] += pixels[i];
    ++counts[cell];
  }
  for (size_t i = 0; i < sums.size(); ++i) sums[i] /= counts[i];

  const DecodeTarget target{.min_size = {4, 4}};
  Shrinker whole_rows(size, target), tiles(size, target), interlaced(size, target);
  for (int y = 0; y < size.height; ++y) {
    const auto row = std::span(pixels).subspan(3 * y * size.width, 3 * size.width);
    whole_rows.AddRow(y, row);
    tiles.AddRow(y, row.subspan(3 * 20), 20);
    tiles.AddRow(y, row.first(3 * 20));
    std::vector<uint8_t> passes[2];
    for (size_t i = 0; i < row.size(); ++i) passes[i / 3 % 2].push_back(row[i]);
    for (const int first : {0, 1}) interlaced.AddRow(y, passes[first], first, 2);
  }
  for (Shrinker* shrinker : {&whole_rows, &tiles, &interlaced}) {
    EXPECT_THAT(std::move(*shrinker).Finish().pixels,
                testing::Pointwise(testing::DoubleNear(0.5), sums));
  }
}

}  // namespace
}  // namespace semscene
