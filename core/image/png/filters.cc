#include "core/image/png/filters.h"

#include <algorithm>
#include <array>
#include <functional>

#include "core/image/formats.h"

namespace semscene {
namespace {

// `a` if `x` > `y`, else `b`, with no branch for a photo's noise to defeat.
int IfGreater(int x, int y, int a, int b) { return b ^ ((a ^ b) & ((y - x) >> 31)); }

// Whichever neighbour is nearest to left + above - corner, and of equals the first. The corner wins
// only in the middle third between the other two, which is quicker to tell than three distances.
int Paeth(int left, int above, int corner) {
  const int low = std::min(left, above);
  const int high = std::max(left, above);
  const int pivot = 3 * corner - above - left;
  return IfGreater(pivot, low, IfGreater(high, pivot, corner, low), high);
}

// With a fixed pixel size, the pixel to the left stays in registers.
template <size_t kPixelBytes>
void Unfilter(int filter, std::span<uint8_t> row, const uint8_t* above) {
  const auto add = [&](auto predict) {
    std::array<int, kPixelBytes> left{}, corner{};
    for (size_t i = 0; i < row.size(); i += kPixelBytes) {
#pragma GCC unroll 8
      for (size_t c = 0; c < kPixelBytes; ++c) {
        const int up = above[i + c];
        row[i + c] = left[c] = (row[i + c] + predict(left[c], up, corner[c])) & 255;
        corner[c] = up;
      }
    }
  };
  if (filter == 1) add([](int left, int, int) { return left; });
  if (filter == 2)
    std::ranges::transform(row, std::span(above, row.size()), row.begin(), std::plus());
  if (filter == 3) add([](int left, int up, int) { return (left + up) >> 1; });
  if (filter == 4) add([](int left, int up, int corner) { return Paeth(left, up, corner); });
}

}  // namespace

PngUnfilter::PngUnfilter(size_t row_bytes, size_t pixel_bytes)
    : pixel_bytes_(pixel_bytes), row_(1 + row_bytes), above_(row_) {}

const uint8_t* PngUnfilter::Next() {
  if (row_[0] > 4) throw Undecodable("PNG", "a row has an unknown filter");
  constexpr decltype(&Unfilter<1>) kForPixelBytes[] = {nullptr,     Unfilter<1>, Unfilter<2>,
                                                       Unfilter<3>, Unfilter<4>, nullptr,
                                                       Unfilter<6>, nullptr,     Unfilter<8>};
  kForPixelBytes[pixel_bytes_](row_[0], std::span(row_).subspan(1), &above_[1]);
  row_.swap(above_);
  return &above_[1];
}

}  // namespace semscene
