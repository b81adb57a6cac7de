#include "report/thumbnail.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "core/image/decode.h"
#include "core/image/encode.h"
#include "report/page.h"

namespace semscene {
namespace {

constexpr Size kThumbnailBox{240, 240};
constexpr int kThumbnailQuality = 70;

}  // namespace

Size Fitted(Size size, Size box) {
  const double scale = std::min(1.0 * box.width / size.width, 1.0 * box.height / size.height);
  const auto scaled = [&](int length) { return std::max<int>(1, std::lround(length * scale)); };
  return {scaled(size.width), scaled(size.height)};
}

Image Scaled(const Image& image, Size size) {
  if (size.area() > image.size.area()) return Resize(image, size);
  Image scaled{size, std::vector<uint8_t>(size.area() * 3)};
  cv::Mat target(size.height, size.width, CV_8UC3, scaled.pixels.data());
  cv::resize(cv::Mat(image.pixels).reshape(3, image.size.height), target, target.size(), 0, 0,
             cv::INTER_AREA);
  return scaled;
}

Image Thumbnail(std::string_view bytes, Size box) {
  const DecodedImage decoded = DecodeImage(bytes, std::max(box.width, box.height));
  const Size full_size = decoded.full_size;
  const bool fits = full_size.width <= box.width && full_size.height <= box.height;
  return Scaled(decoded.image, fits ? full_size : Fitted(full_size, box));
}

std::vector<std::string> ThumbnailUris(std::span<const std::filesystem::path> paths, int threads,
                                       const Progress& progress) {
  std::vector<std::string> uris(paths.size());
  Stage stage(progress, "Drawing", paths.size());
  ParallelFor(paths.size(), threads, [&](size_t i, int /*worker*/) {
    // A pipe gave its photo once, and would now give nothing or never end.
    if (std::error_code ignored; is_regular_file(paths[i], ignored)) {
      try {
        const Image small = Thumbnail(ReadFile(paths[i], kMaxImageFileBytes), kThumbnailBox);
        uris[i] = DataUri("image/jpeg", EncodeJpeg(small, kThumbnailQuality));
      } catch (const Error&) {
        uris[i] = "";
      }
    }
    stage.Step();
  });
  return uris;
}

}  // namespace semscene
