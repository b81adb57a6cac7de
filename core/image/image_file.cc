#include "core/image/image_file.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "base/file.h"
#include "base/limits.h"
#include "core/image/decode.h"
#include "core/image/encode.h"

namespace semscene {
namespace {

// The copy has about the square of this many pixels, which is the largest input of any encoder.
constexpr int kCopySide = 1024;

}  // namespace

std::string ReadImageForRequest(const std::filesystem::path& path) {
  if (std::error_code error; file_size(path, error) <= kMaxImageBytes || error) {
    return ReadFile(path, kMaxImageBytes);
  }
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const DecodedImage decoded = DecodeImage(ReadFile(path, kMaxImageFileBytes), kCopySide);
  const double scale = std::min(1.0, kCopySide / std::sqrt(decoded.full_size.area()));
  const auto scale_length = [&](int length) {
    return std::max<int>(1, std::lround(length * scale));
  };
  return EncodePng(Resize(decoded.image, {scale_length(decoded.full_size.width),
                                          scale_length(decoded.full_size.height)}));
}

}  // namespace semscene
