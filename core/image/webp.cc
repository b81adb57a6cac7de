#include <webp/decode.h>
#include <webp/demux.h>

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/image/animation.h"
#include "core/image/byte_reader.h"
#include "core/image/color_profile.h"
#include "core/image/formats.h"
#include "core/image/metadata.h"
#include "core/image/shrinker.h"
#include "core/image/zero_fill.h"

namespace semscene {
namespace {

// libwebp's animation decoder allocates for each chunk.
constexpr int kMaxAnimationChunks = 10'000;
constexpr size_t kMinZeroFillBytes = 32;

void CheckWebp(VP8StatusCode status) {
  if (status == VP8_STATUS_NOT_ENOUGH_DATA) throw CutShort("WebP");
  if (status != VP8_STATUS_OK) throw Undecodable("WebP", "its pixels cannot be decoded");
}

// libwebp averages down as it decodes.
class WebpDecoder : public Decoder {
 public:
  explicit WebpDecoder(std::string_view bytes) : bytes_(bytes) {}

  Size ReadHeader() override {
    ByteReader file(bytes_.substr(4), "WebP");
    ByteReader chunks(file.Take(file.LittleEndian(4)), "WebP");
    chunks.Take(4);
    // The demuxer allocates for each chunk, so it sees them only as far as the first frame.
    size_t wanted = 0;
    for (int count = 0; chunks.rest().size() >= 8; ++count) {
      const std::string_view type = chunks.Take(4);
      const std::string_view data = chunks.Take(chunks.LittleEndian(4));
      if (data.size() % 2 == 1 && !chunks.rest().empty()) chunks.Take(1);
      if (type == "EXIF") exif_ = data;
      if (type == "XMP ") xmp_ = data;
      if (type == "ICCP") icc_profile_ = data;
      if (type == "ANMF") ++frame_count_;
      chunk_count_ = count + 1;
      if (wanted == 0 && (type == "VP8 " || type == "VP8L" || type == "ANMF" || count > 100)) {
        wanted = chunks.rest().data() - bytes_.data();
      }
    }
    const WebPData start{Unsigned(bytes_), wanted};
    const std::unique_ptr<WebPDemuxer, decltype(&WebPDemuxDelete)> demuxer(
        WebPDemuxPartial(&start, nullptr), WebPDemuxDelete);
    if (!demuxer || WebPDemuxGetFrame(demuxer.get(), 1, &frame_) == 0) {
      throw Undecodable("WebP", "it has no valid frame");
    }
    WebPInitDecoderConfig(&config_);
    CheckWebp(WebPGetFeatures(frame_.fragment.bytes, frame_.fragment.size, &config_.input));
    return size_ = CheckedSize(WebPDemuxGetI(demuxer.get(), WEBP_FF_CANVAS_WIDTH),
                               WebPDemuxGetI(demuxer.get(), WEBP_FF_CANVAS_HEIGHT));
  }

  size_t MemoryBytes(Size /*min_size*/) override {
    const size_t rows =
        size_t{256} * size_.width + std::min(icc_profile_.size(), kMaxIccProfileBytes);
    if (IsReadableAnimation()) {
      return rows + GetAnimationMemoryBytes(size_) + GetLosslessBytes(bytes_.size());
    }
    if (config_.input.format == 1 && frame_.has_alpha == 0) return rows;
    return rows + GetLosslessBytes(frame_.fragment.size);
  }

  int ReadOrientation() override {
    return ParseExif(exif_).orientation.value_or(ParseXmpOrientation(xmp_));
  }

  Image Decode(const DecodeTarget& target) override {
    const Rect crop = target.region.ToPixels(size_);
    const Size size = target.GetOutputSize(size_);
    // The part of the frame inside the crop, in the canvas's pixels and then in the output's.
    const auto clip_x = [&](int x) { return std::clamp(x, crop.left, crop.right()); };
    const auto clip_y = [&](int y) { return std::clamp(y, crop.top, crop.bottom()); };
    const auto scale_x = [&](int x) {
      return (clip_x(x) - crop.left) * size.width / crop.size.width;
    };
    const auto scale_y = [&](int y) {
      return (clip_y(y) - crop.top) * size.height / crop.size.height;
    };
    const Rect frame{frame_.x_offset, frame_.y_offset, {frame_.width, frame_.height}};
    WebPDecoderOptions& options = config_.options;
    options.use_cropping = crop.size == size_ ? 0 : 1;
    options.crop_left = clip_x(frame.left) - frame.left;
    options.crop_top = clip_y(frame.top) - frame.top;
    options.crop_width = clip_x(frame.right()) - clip_x(frame.left);
    options.crop_height = clip_y(frame.bottom()) - clip_y(frame.top);
    options.use_scaling = size == crop.size ? 0 : 1;
    options.scaled_width = std::max(1, scale_x(frame.right()) - scale_x(frame.left));
    options.scaled_height = std::max(1, scale_y(frame.bottom()) - scale_y(frame.top));

    std::vector<uint8_t> canvas(4 * size.area());
    const int stride = 4 * size.width;
    if (options.crop_width > 0 && options.crop_height > 0) {
      const std::span output =
          std::span(canvas).subspan(scale_y(frame.top) * stride + 4 * scale_x(frame.left));
      config_.output.colorspace = MODE_RGBA;
      config_.output.is_external_memory = 1;
      config_.output.u.RGBA = {output.data(), stride, output.size()};
      if (crop.size == size_ && IsZeroFilled()) throw MakeZeroFilledError("WebP");
      CheckWebp(WebPDecode(frame_.fragment.bytes, frame_.fragment.size, &config_));
    }
    return ApplyProfile(DownsamplePixels(canvas, size, {size}));
  }

  std::generator<Image> DecodeFrames(DecodeTarget target) override {
    if (!IsReadableAnimation()) co_return;
    const WebPData data{Unsigned(bytes_), bytes_.size()};
    const std::unique_ptr<WebPAnimDecoder, decltype(&WebPAnimDecoderDelete)> decoder(
        WebPAnimDecoderNew(&data, nullptr), WebPAnimDecoderDelete);
    while (!decoder || WebPAnimDecoderHasMoreFrames(decoder.get()) != 0) {
      uint8_t* canvas = nullptr;
      int timestamp = 0;
      if (!decoder || WebPAnimDecoderGetNext(decoder.get(), &canvas, &timestamp) == 0) {
        throw Undecodable("WebP", "a frame cannot be decoded");
      }
      co_yield ApplyProfile(DownsamplePixels({canvas, 4 * size_.area()}, size_, target));
    }
  }

 private:
  bool IsReadableAnimation() const {
    return frame_count_ > 1 && chunk_count_ <= kMaxAnimationChunks &&
           size_.area() <= kMaxAnimationPixels;
  }

  // Lossless data, which is also how a lossy file holds its alpha, is kept whole. It has tables of
  // up to 20 KB for each group of codes, and libwebp's encoder makes at most 2,600 groups.
  size_t GetLosslessBytes(size_t coded_bytes) const {
    return 6 * size_.area() + 20'000 * std::min<size_t>(coded_bytes / 2, 2600);
  }

  // Intact data may end in zeros too, but then the last rows need them. Zeros in place of real data
  // code the remaining rows in fewer bytes, so that some are left over.
  bool IsZeroFilled() {
    const WebPData& data = frame_.fragment;
    if (CountTrailingZeros({reinterpret_cast<const char*>(data.bytes), data.size}) <
        kMinZeroFillBytes) {
      return false;
    }
    const std::unique_ptr<WebPIDecoder, decltype(&WebPIDelete)> decoder(
        WebPIDecode(nullptr, 0, &config_), WebPIDelete);
    return decoder && WebPIUpdate(decoder.get(), data.bytes, data.size - kMinZeroFillBytes / 2) ==
                          VP8_STATUS_OK;
  }

  Image ApplyProfile(Image image) const {
    ConvertToSrgb(image, {std::string(icc_profile_.substr(0, kMaxIccProfileBytes))});
    return image;
  }

  std::string_view bytes_;
  std::string_view exif_;
  std::string_view xmp_;
  std::string_view icc_profile_;
  int frame_count_ = 0;
  int chunk_count_ = 0;
  Size size_;
  WebPIterator frame_{};  // Points into `bytes_`.
  WebPDecoderConfig config_{};
};

}  // namespace

std::unique_ptr<Decoder> OpenWebp(std::string_view bytes) {
  return std::make_unique<WebpDecoder>(bytes);
}

}  // namespace semscene
