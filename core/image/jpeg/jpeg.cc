#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "core/image/byte_reader.h"
#include "core/image/color_profile.h"
#include "core/image/formats.h"
#include "core/image/jpeg/dc_image.h"
#include "core/image/jpeg/libjpeg.h"
#include "core/image/jpeg/mcu_reader.h"
#include "core/image/metadata.h"
#include "core/image/shrinker.h"
#include "core/image/zero_fill.h"

namespace semscene {
namespace {

// Real progressive files have 6 to 18. Each may cost a pass over the whole image.
constexpr int kMaxScans = 50;

// A file of several scans needs all its coefficients in memory. Past this size, it is read at 1/8
// scale even if that leaves its short side shorter than was asked.
constexpr size_t kMaxBufferedPixels = 16'000'000;

// The data of a file that lacks only its end marker may end with this many zero bytes.
constexpr size_t kMaxFinalZeroBytes = 4;

constexpr std::string_view kXmpPrefix("http://ns.adobe.com/xap/1.0/\0", 29);
constexpr std::string_view kIccPrefix("ICC_PROFILE\0", 12);

// A libjpeg decompressor whose errors, and whose warnings of lost data, are thrown.
class JpegDecoder : public Decoder {
 public:
  explicit JpegDecoder(std::string_view bytes) {
    info_.err = jpeg_std_error(&errors_);
    errors_.error_exit = [](j_common_ptr info) { From(info).Fail(); };
    errors_.emit_message = [](j_common_ptr info, int level) {
      if (level < 0) From(info).Warn();
    };
    progress_.progress_monitor = [](j_common_ptr info) {
      if (From(info).info_.input_scan_number > kMaxScans) {
        throw InvalidInput("the JPEG has more than the limit of {} scans", kMaxScans);
      }
    };
    info_.client_data = this;
    jpeg_create_decompress(&info_);
    info_.progress = &progress_;
    // Zeros are valid entropy-coded data, so they would hide that the end of the file is missing.
    const size_t zero_count = CountTrailingZeros(bytes);
    bytes.remove_suffix(zero_count - std::min(zero_count, kMaxFinalZeroBytes));
    jpeg_mem_src(&info_, Unsigned(bytes), bytes.size());
    jpeg_set_marker_processor(&info_, JPEG_APP0 + 2,
                              [](j_decompress_ptr info) { return From(info).ReadApp2(); });
    jpeg_set_marker_processor(&info_, JPEG_APP0 + 1,
                              [](j_decompress_ptr info) { return From(info).ReadApp1(); });
  }
  ~JpegDecoder() override { jpeg_destroy_decompress(&info_); }

  Size ReadHeader() override {
    jpeg_read_header(&info_, TRUE);
    multiple_scans_ = jpeg_has_multiple_scans(&info_) != 0;
    return size_ = CheckedSize(info_.image_width, info_.image_height);
  }

  size_t MemoryBytes(Size min_size) override {
    const size_t rows = multiple_scans_ && !UsesDcImage({min_size}) ? size_.height + 96 : 64;
    return sizeof(JCOEF) * rows * (size_.width + 32) * info_.num_components +
           DcImageMemoryBytes(info_) + UnreadBytes(info_).size() + icc_profile_.size();
  }

  int ReadOrientation() override {
    const std::optional<int> orientation = GetExifFields().orientation;
    return orientation ? *orientation : ParseXmpOrientation(xmp_);
  }

  Image Decode(const DecodeTarget& target) override {
    ColorEncoding encoding{icc_profile_};
    if (GetExifFields().is_adobe_rgb) {
      encoding.cicp.primaries = Cicp::kAdobeRgbPrimaries;
      encoding.gamma = 2.2;
    }
    const bool is_cmyk = info_.num_components == 4;
    const InvertedCmykConverter cmyk_converter(is_cmyk ? encoding : ColorEncoding());
    Image image = UsesDcImage(target) ? ReadDcImage(info_, target, cmyk_converter)
                                      : ReadRows(target, cmyk_converter);
    if (!is_cmyk) ConvertToSrgb(image, encoding, info_.num_components);
    return image;
  }

 private:
  static JpegDecoder& From(j_common_ptr info) {
    return *static_cast<JpegDecoder*>(info->client_data);
  }
  static JpegDecoder& From(j_decompress_ptr info) {
    return From(reinterpret_cast<j_common_ptr>(info));
  }

  // 1, 2, 4 or 8: what libjpeg can divide the size by as it decodes.
  int Reduction(const DecodeTarget& target) const {
    const Size size = target.region.ToPixels(size_).size;
    const int max_reduction =
        std::min(size.width / target.min_size.width, size.height / target.min_size.height);
    return std::bit_floor<unsigned>(std::clamp(max_reduction, 1, 8));
  }

  bool UsesDcImage(const DecodeTarget& target) const {
    if (!HasDcImage(info_)) return false;
    if (!multiple_scans_) return Reduction(target) == 8;
    // This does not depend on the region, so that MemoryBytes() holds for all of them.
    return Reduction({target.whole_min_size.value_or(target.min_size)}) == 8 ||
           size_.area() > kMaxBufferedPixels;
  }

  const ExifFields& GetExifFields() {
    if (!exif_fields_) exif_fields_ = ParseExif(exif_);
    return *exif_fields_;
  }

  Image ReadRows(const DecodeTarget& target, const InvertedCmykConverter& cmyk_converter) {
    const bool cmyk = info_.num_components == 4;
    info_.out_color_space = cmyk ? JCS_CMYK : JCS_RGB;
    info_.do_fancy_upsampling = FALSE;
    info_.scale_denom = Reduction(target);
    jpeg_start_decompress(&info_);
    if (!multiple_scans_ && info_.arith_code == 0) {
      mcu_reader_.emplace(info_);
      info_.entropy->decode_mcu = [](j_decompress_ptr info, JBLOCKROW* blocks) -> boolean {
        From(info).mcu_reader_->Read(blocks);
        return TRUE;
      };
    }

    Shrinker shrinker(CheckedSize(info_.output_width, info_.output_height), target);
    const size_t row_bytes = size_t{info_.output_width} * info_.output_components;
    // These start at odd addresses: libjpeg writes an aligned row past the cache, and reading it
    // back is then slow.
    std::vector<uint8_t> pixels(4 * row_bytes);
    std::array<JSAMPROW, 2> rows = {&pixels[1], &pixels[1 + 2 * row_bytes]};
    for (int y = 0; std::cmp_less(y, info_.output_height);) {
      const size_t count = jpeg_read_scanlines(&info_, rows.data(), rows.size());
      for (uint8_t* start : std::span(rows).first(count)) {
        const std::span row(start, row_bytes);
        shrinker.AddRow(y++, cmyk ? cmyk_converter.ConvertRow(row) : row);
      }
    }
    return std::move(shrinker).Finish();
  }

  std::string_view ReadSegment() {
    ByteReader segment(UnreadBytes(info_), "JPEG");
    const std::string_view data = segment.Take(std::max<size_t>(segment.BigEndian(2), 2) - 2);
    SkipBytes(info_, 2 + data.size());
    return data;
  }

  boolean ReadApp1() {
    const std::string_view data = ReadSegment();
    if (exif_.empty() && data.starts_with(kExifPrefix)) exif_ = data;
    if (xmp_.empty() && data.starts_with(kXmpPrefix)) xmp_ = data.substr(kXmpPrefix.size());
    return TRUE;
  }

  // jpeg_read_icc_profile() needs every APP2 segment saved, which takes quadratic time.
  boolean ReadApp2() {
    const std::string_view data = ReadSegment();
    // The prefix is followed by the segment's index and the segment count.
    if (data.starts_with(kIccPrefix) && data.size() > kIccPrefix.size() + 2 &&
        icc_profile_.size() < kMaxIccProfileBytes) {
      icc_profile_ += data.substr(kIccPrefix.size() + 2);
    }
    return TRUE;
  }

  [[noreturn]] void Fail() {
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&info_), message.data());
    throw Undecodable("JPEG", message.data());
  }

  void Warn() {
    switch (errors_.msg_code) {
      case JWRN_JPEG_EOF:
        throw CutShort("JPEG");
      case JWRN_HIT_MARKER:
      case JWRN_HUFF_BAD_CODE:
      case JWRN_ARITH_BAD_CODE:
      case JWRN_MUST_RESYNC:
        Fail();
      default:  // Padding and odd headers: no pixel is lost.
        break;
    }
  }

  jpeg_decompress_struct info_{};
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{};
  Size size_;
  bool multiple_scans_ = false;
  std::string_view exif_;
  std::optional<ExifFields> exif_fields_;
  std::string_view xmp_;
  std::string icc_profile_;
  std::optional<McuReader> mcu_reader_;
};

}  // namespace

std::unique_ptr<Decoder> OpenJpeg(std::string_view bytes) {
  return std::make_unique<JpegDecoder>(bytes);
}

}  // namespace semscene
