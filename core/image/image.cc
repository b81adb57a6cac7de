#include "core/image/image.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <opencv2/imgproc.hpp>
#include <utility>

namespace semscene {

Rect Region::ToPixels(Size size) const {
  const auto round_within = [](double position, int min_position, int max_position) {
    return std::clamp<int>(std::lround(position), min_position, max_position);
  };
  const int x = round_within(left * size.width, 0, size.width - 1);
  const int y = round_within(top * size.height, 0, size.height - 1);
  return {x,
          y,
          {round_within(right * size.width, x + 1, size.width) - x,
           round_within(bottom * size.height, y + 1, size.height) - y}};
}

Region Region::GetSubregion(const Rect& rect, Size size) const {
  const auto map_x = [&](double x) { return std::lerp(left, right, x / size.width); };
  const auto map_y = [&](double y) { return std::lerp(top, bottom, y / size.height); };
  return {map_x(rect.left), map_y(rect.top), map_x(rect.right()), map_y(rect.bottom())};
}

void ResizeInto(const Image& image, Size size, std::span<uint8_t> out, size_t stride) {
  // Our own workers already fill every core.
  static std::once_flag once;
  std::call_once(once, cv::setNumThreads, 0);

  const cv::Mat source(image.size.height, image.size.width, CV_8UC3,
                       const_cast<uint8_t*>(image.pixels.data()));
  cv::Mat target(size.height, size.width, CV_8UC3, out.data(), stride);
  cv::resize(source, target, target.size(), 0, 0, cv::INTER_LINEAR);
}

Image Resize(const Image& image, Size size) {
  Image resized{size, std::vector<uint8_t>(size.area() * 3)};
  ResizeInto(image, size, resized.pixels, size.width * 3);
  return resized;
}

Image CropImage(const Image& image, const Rect& rect) {
  Image cropped{rect.size};
  cropped.pixels.reserve(3 * rect.size.area());
  for (size_t y = rect.top; std::cmp_less(y, rect.bottom()); ++y) {
    cropped.pixels.append_range(
        std::span(image.pixels)
            .subspan(3 * (y * image.size.width + rect.left), size_t{3} * rect.size.width));
  }
  return cropped;
}

}  // namespace semscene
