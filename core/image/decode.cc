#include "core/image/decode.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "core/image/animation.h"
#include "core/image/blank.h"
#include "core/image/borders.h"
#include "core/image/formats.h"
#include "core/image/orientation.h"
#include "core/image/shrinker.h"

namespace semscene {
namespace {

// For the libraries' own tables and buffers.
constexpr size_t kDecoderTableBytes = size_t{1} << 20;
// For the few rows that any decoder holds.
constexpr size_t kRowBytesPerPixel = 48;

// Wider than any camera's or screen's usual shape, the widest of which is 2.4:1.
constexpr double kMinPanoramaAspectRatio = 2.5;
constexpr int kMaxPanoramaTiles = 12;
// Unless `side` is larger, no dimension is decoded for more than these pixels.
constexpr int kMaxPanoramaLength = 2048;
constexpr int kMaxBorderSearchLength = 512;
// How far, in pixels of the first decode, the true edge of a border may be from the one found.
constexpr int kBorderMargin = 2;
// The frames that are searched when an animation's first is blank.
constexpr size_t kMaxSearchedFrames = 64;

int CountTiles(Size upright_size) {
  const double aspect_ratio = 1.0 * upright_size.width / upright_size.height;
  if (aspect_ratio < kMinPanoramaAspectRatio) return 1;
  return std::min<int>(kMaxPanoramaTiles, std::lround(aspect_ratio));
}

Size GetTiledMinSize(int side, int tile_count, int orientation) {
  return UprightSize({std::min(tile_count * side, std::max(side, kMaxPanoramaLength)), side},
                     orientation);
}

// Twice the resolution locates a border's edge more exactly.
int GetBorderSearchSide(int side) {
  return std::max(side, std::min(2 * side, kMaxBorderSearchLength));
}

// An image file whose header has been read.
class ImageSource {
 public:
  ImageSource(std::string_view bytes, int side) : bytes_(bytes), side_(side) {
    if (bytes.size() > kMaxImageFileBytes) {
      throw InvalidInput("the file is larger than the limit of {} MB", kMaxImageFileBytes >> 20);
    }
    decoder_ = CreateDecoder(bytes);
    size_ = decoder_->ReadHeader();
  }

  // Allows for either orientation, so that no metadata need be parsed.
  size_t GetMemoryBytes() {
    const int orientation = size_.width >= size_.height ? 1 : 6;
    const Size min_size =
        GetTiledMinSize(side_, CountTiles(UprightSize(size_, orientation)), orientation);
    // A second decode, for an image with borders, keeps to the area of this square.
    const int search_side = GetBorderSearchSide(side_);
    return kDecoderTableBytes + kRowBytesPerPixel * size_.width + decoder_->MemoryBytes(min_size) +
           std::max(Shrinker::MemoryBytes(size_, min_size),
                    Shrinker::MemoryBytes(size_, {search_side, search_side}));
  }

  DecodedImage Decode(bool remove_borders) {
    if (const size_t memory_bytes = GetMemoryBytes(); memory_bytes > kMaxDecodeBytes) {
      throw InvalidInput(
          "decoding {} x {} pixels stored in this way takes {} MB, and the limit is {} MB; save "
          "the "
          "image smaller, or as an ordinary JPEG or PNG",
          size_.width, size_.height, memory_bytes >> 20, kMaxDecodeBytes >> 20);
    }
    const int orientation = decoder_->ReadOrientation();
    DecodedImage decoded{.full_size = UprightSize(size_, orientation), .orientation = orientation};
    decoded.tile_count = CountTiles(decoded.full_size);
    min_size_ = GetTiledMinSize(side_, decoded.tile_count, orientation);
    decoded.image = std::exchange(decoder_, nullptr)->Decode({min_size_});
    decoded.is_blank = IsBlankImage(decoded.image);
    if (decoded.is_blank) SelectLaterFrame(decoded);
    RotateUpright(decoded.image, orientation);
    if (remove_borders) RemoveBorders(decoded);
    return decoded;
  }

 private:
  static void RotateUpright(Image& image, int orientation) {
    image.size = TurnUpright(image.pixels, image.size, orientation);
  }

  std::unique_ptr<Decoder> ReopenDecoder() const {
    std::unique_ptr<Decoder> decoder = CreateDecoder(bytes_);
    decoder->ReadHeader();
    return decoder;
  }

  // Takes the first frame that is not blank or, if it starts a fade, the frame that ends the fade.
  void SelectLaterFrame(DecodedImage& decoded) {
    const size_t max_frame_count = std::min(kMaxSearchedFrames, kMaxImagePixels / size_.area());
    const std::unique_ptr<Decoder> decoder = ReopenDecoder();
    size_t index = 0;
    for (Image&& frame : decoder->DecodeFrames({min_size_})) {
      if (!decoded.is_blank && !IsFadingIn(decoded.image, frame)) break;
      if (!IsBlankImage(frame)) {
        decoded.image = std::move(frame);
        decoded.is_blank = false;
        frame_index_ = index;
      }
      if (++index >= max_frame_count) break;
    }
  }

  Image DecodeAgain(const DecodeTarget& target) const {
    const std::unique_ptr<Decoder> decoder = ReopenDecoder();
    if (!frame_index_) return decoder->Decode(target);
    auto frames = decoder->DecodeFrames(target) | std::views::drop(*frame_index_);
    return *frames.begin();
  }

  void RemoveBorders(DecodedImage& decoded) const {
    const Rect whole{.size = decoded.image.size};
    const Rect estimate = FindContentRect(decoded.image, decoded.full_size);
    if (estimate == whole) return;
    const int orientation = decoded.orientation;
    const Region content = Region().GetSubregion(estimate, whole.size);
    decoded.tile_count = CountTiles(content.ToPixels(decoded.full_size).size);

    // The content and a little of its borders are decoded again, at a higher resolution.
    const double margin_x = 1.0 * (kBorderMargin + 1) / whole.size.width;
    const double margin_y = 1.0 * (kBorderMargin + 1) / whole.size.height;
    const Region area{std::max(0.0, content.left - margin_x), std::max(0.0, content.top - margin_y),
                      std::min(1.0, content.right + margin_x),
                      std::min(1.0, content.bottom + margin_y)};
    const int search_side = GetBorderSearchSide(side_);
    const Size search_size = decoded.tile_count == 1
                                 ? Size{search_side, search_side}
                                 : Size{search_side * search_side / side_, side_};
    decoded.image = {};
    Image image = DecodeAgain(
        {UprightSize(search_size, orientation), GetStoredRegion(area, orientation), min_size_});
    RotateUpright(image, orientation);

    const double scale_x = 1 / (area.right - area.left);
    const double scale_y = 1 / (area.bottom - area.top);
    const Region content_in_area{
        (content.left - area.left) * scale_x, (content.top - area.top) * scale_y,
        1 - (area.right - content.right) * scale_x, 1 - (area.bottom - content.bottom) * scale_y};
    const Size max_shift{
        static_cast<int>(std::ceil(kBorderMargin * scale_x * image.size.width / whole.size.width)),
        static_cast<int>(
            std::ceil(kBorderMargin * scale_y * image.size.height / whole.size.height))};
    const Rect rect = RefineContentRect(image, content_in_area.ToPixels(image.size), max_shift);
    decoded.region = area.GetSubregion(rect, image.size);
    decoded.image = DownsamplePixels(
        image.pixels, image.size,
        {GetTiledMinSize(side_, decoded.tile_count, 1), Region().GetSubregion(rect, image.size)});
    decoded.is_blank = IsBlankImage(decoded.image);
  }

  std::string_view bytes_;
  int side_;
  std::unique_ptr<Decoder> decoder_;
  Size size_;
  Size min_size_;                      // Of the first decode, in the stored orientation.
  std::optional<size_t> frame_index_;  // In DecodeFrames(), if the image came from there.
};

}  // namespace

Size CheckedSize(int64_t width, int64_t height) {
  if (width <= 0 || height <= 0) throw InvalidInput("the image has no pixels");
  if (width > kMaxImageSide || height > kMaxImageSide || width * height > kMaxImagePixels) {
    throw InvalidInput("the image is {} x {} pixels; the limits are {} megapixels and {} a side",
                       width, height, kMaxImagePixels / 1'000'000, kMaxImageSide);
  }
  return {static_cast<int>(width), static_cast<int>(height)};
}

DecodedImage DecodeImage(std::string_view bytes, int side) {
  return ImageSource(bytes, side).Decode(/*remove_borders=*/false);
}

DecodedImage DecodeImageContent(std::string_view bytes, int side) {
  return ImageSource(bytes, side).Decode(/*remove_borders=*/true);
}

size_t DecodeMemoryBytes(std::string_view bytes, int side) {
  try {
    const size_t most = ImageSource(bytes, side).GetMemoryBytes();
    if (most <= kMaxDecodeBytes) return most;
    // A smaller side may still come within the limit.
    if (ImageSource(bytes, 1).GetMemoryBytes() <= kMaxDecodeBytes) return kMaxDecodeBytes;
    return kDecoderTableBytes;
  } catch (const std::exception&) {
    return kDecoderTableBytes;
  }
}

}  // namespace semscene
