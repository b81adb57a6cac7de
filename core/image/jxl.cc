#include <jxl/decode.h>
#include <jxl/decode_cxx.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "base/limits.h"
#include "core/image/byte_reader.h"
#include "core/image/formats.h"
#include "core/image/high_depth_downsampler.h"

namespace semscene {
namespace {

constexpr std::string_view kJxlName = "JPEG XL";

// Decodes on the calling thread. libjxl delivers rows of a group at a time.
class JpegXlDecoder : public Decoder {
 public:
  explicit JpegXlDecoder(std::string_view bytes) : bytes_(bytes) {}

  Size ReadHeader() override {
    Check(JxlDecoderSubscribeEvents(
        get(), JXL_DEC_BASIC_INFO | JXL_DEC_COLOR_ENCODING | JXL_DEC_FULL_IMAGE));
    Check(JxlDecoderSetKeepOrientation(get(), JXL_TRUE));
    Check(JxlDecoderSetInput(get(), Unsigned(bytes_), bytes_.size()));
    Check(JxlDecoderProcessInput(get()), JXL_DEC_BASIC_INFO);
    Check(JxlDecoderGetBasicInfo(get(), &info_));
    return size_ = CheckedSize(info_.xsize, info_.ysize);
  }

  size_t MemoryBytes(Size /*min_size*/) override {
    constexpr size_t kGroupBufferBytes = size_t{24} << 20;
    const size_t channel_count = info_.num_color_channels + info_.num_extra_channels;
    // Lossless data is held whole, as 32-bit integers, unless it is a recompressed JPEG, which has
    // a "jbrd" box. An animation also keeps frames as floats.
    const bool is_lossless =
        info_.uses_original_profile != 0 && !bytes_.substr(0, 256).contains("jbrd");
    size_t bytes_per_pixel = 3 + 4 * (is_lossless ? channel_count : info_.num_extra_channels);
    if (info_.have_animation != 0) bytes_per_pixel += 16 * channel_count;
    // The header does not show the rare lossy modular mode, which takes 28 bytes a pixel. Allow for
    // it as far as that refuses no ordinary file.
    const size_t modular_bytes = std::min(28 * size_.area(), kMaxDecodeBytes / 2);
    return kGroupBufferBytes + bytes_.size() +
           std::max(bytes_per_pixel * size_.area(), modular_bytes);
  }

  int ReadOrientation() override { return info_.orientation; }

  Image Decode(const DecodeTarget& target) override {
    ReadColorEncoding();
    std::optional<Image> image = DecodeNextFrame(target);
    if (!image) throw Undecodable(kJxlName, "it has no frame");
    return std::move(*image);
  }

  std::generator<Image> DecodeFrames(DecodeTarget target) override {
    if (info_.have_animation == 0) co_return;
    ReadColorEncoding();
    while (std::optional<Image> image = DecodeNextFrame(target)) co_yield std::move(*image);
  }

 private:
  struct Output {
    HighDepthDownsampler downsampler;
    SampleFormat format;
    std::vector<uint16_t> row;
  };

  // `pixels` is RGB or RGBA from 0 to 1, even for a gray image.
  static void AddPixels(void* opaque, size_t x, size_t y, size_t count, const void* pixels) {
    auto& [downsampler, format, row] = *static_cast<Output*>(opaque);
    const size_t channel_count = format.channel_count();
    const size_t skipped_count = 3 - format.color_count;
    const auto* values = static_cast<const float*>(pixels);
    row.resize(count * channel_count);
    for (size_t i = 0; i < row.size(); i += channel_count) {
      values += skipped_count;
      for (size_t c = 0; c < channel_count; ++c, ++values) {
        row[i + c] = *values > 0 ? std::lrint(65535 * std::min(*values, 1.0F)) : 0;
      }
    }
    downsampler.AddRow<uint16_t>(y, row, x);
  }

  JxlDecoder* get() const { return decoder_.get(); }

  static void Check(JxlDecoderStatus status, JxlDecoderStatus expected = JXL_DEC_SUCCESS) {
    if (status == expected) return;
    throw status == JXL_DEC_NEED_MORE_INPUT ? CutShort(kJxlName)
                                            : Undecodable(kJxlName, "libjxl rejects its data");
  }

  void ReadColorEncoding() {
    Check(JxlDecoderProcessInput(get()), JXL_DEC_COLOR_ENCODING);
    constexpr JxlColorProfileTarget kTarget = JXL_COLOR_PROFILE_TARGET_DATA;
    if (JxlColorEncoding encoding{};
        JxlDecoderGetColorAsEncodedProfile(get(), nullptr, kTarget, &encoding) == JXL_DEC_SUCCESS) {
      // libjxl's enumerations have the values of H.273.
      encoding_.cicp = {encoding.primaries, encoding.transfer_function};
      if (encoding_.cicp.is_hdr()) return;
    }
    size_t size = 0;
    if (JxlDecoderGetICCProfileSize(get(), nullptr, kTarget, &size) != JXL_DEC_SUCCESS ||
        size > kMaxIccProfileBytes) {
      return;
    }
    encoding_.icc_profile.resize(size);
    Check(JxlDecoderGetColorAsICCProfile(
        get(), nullptr, kTarget, reinterpret_cast<uint8_t*>(encoding_.icc_profile.data()), size));
  }

  std::optional<Image> DecodeNextFrame(const DecodeTarget& target) {
    const JxlDecoderStatus status = JxlDecoderProcessInput(get());
    if (status == JXL_DEC_SUCCESS) return std::nullopt;
    Check(status, JXL_DEC_NEED_IMAGE_OUT_BUFFER);

    SampleFormat format{.color_count = static_cast<int>(info_.num_color_channels),
                        .is_range_exact = info_.bits_per_sample != 16};
    if (info_.alpha_bits > 0) {
      format.alpha =
          info_.alpha_premultiplied != 0 ? AlphaMode::kPremultiplied : AlphaMode::kStraight;
    }
    Output output{{size_, target, format}, format};
    // With any other pixel format, libjxl 0.7 holds the whole image before it calls back.
    const JxlPixelFormat pixel_format{info_.alpha_bits > 0 ? 4U : 3U, JXL_TYPE_FLOAT,
                                      JXL_NATIVE_ENDIAN, 0};
    Check(JxlDecoderSetImageOutCallback(get(), &pixel_format, AddPixels, &output));
    Check(JxlDecoderProcessInput(get()), JXL_DEC_FULL_IMAGE);
    return output.downsampler.Finish(encoding_);
  }

  std::string_view bytes_;
  JxlDecoderPtr decoder_ = JxlDecoderMake(nullptr);
  JxlBasicInfo info_{};
  Size size_;
  ColorEncoding encoding_;
};

}  // namespace

std::unique_ptr<Decoder> OpenJxl(std::string_view bytes) {
  return std::make_unique<JpegXlDecoder>(bytes);
}

}  // namespace semscene
