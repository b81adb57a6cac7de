#include "core/image/orientation.h"

#include <opencv2/core.hpp>
#include <tuple>
#include <utility>

namespace semscene {

Size TurnUpright(std::span<uint8_t> pixels, Size stored, int orientation) {
  if (orientation == 1) return stored;
  const int type = CV_8UC(static_cast<int>(pixels.size() / stored.area()));
  cv::Mat turned(stored.height, stored.width, type, pixels.data());
  if (orientation >= 5) turned = cv::Mat(turned.t());
  // After that, 2 and 6 are mirrored left to right, 3 and 7 both ways, 4 and 8 top to bottom.
  constexpr int kFlipCodes[] = {1, -1, 0};
  if (const int flip = (orientation - 1) % 4; flip > 0) {
    cv::flip(turned, turned, kFlipCodes[flip - 1]);
  }
  turned.copyTo(cv::Mat(turned.size(), type, pixels.data()));
  return UprightSize(stored, orientation);
}

Region GetStoredRegion(Region upright_region, int orientation) {
  auto [left, top, right, bottom] = upright_region;
  const int flip = (orientation - 1) % 4;
  if (flip == 1 || flip == 2) std::tie(left, right) = std::pair(1 - right, 1 - left);
  if (flip >= 2) std::tie(top, bottom) = std::pair(1 - bottom, 1 - top);
  return orientation >= 5 ? Region{top, left, bottom, right} : Region{left, top, right, bottom};
}

}  // namespace semscene
