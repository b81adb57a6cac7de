// Netpbm's grey and colour maps: P2 and P3 in text, P5 and P6 in binary.

#include <algorithm>
#include <charconv>
#include <utility>
#include <vector>

#include "core/image/byte_reader.h"
#include "core/image/formats.h"
#include "core/image/high_depth_downsampler.h"
#include "core/image/shrinker.h"
#include "core/image/zero_fill.h"

namespace semscene {
namespace {

class PnmDecoder : public Decoder {
 public:
  explicit PnmDecoder(std::string_view bytes) : data_(bytes, "PPM or PGM") {}

  Size ReadHeader() override {
    const char kind = data_.Take(2).back();
    grey_ = kind == '2' || kind == '5';
    binary_ = kind >= '5';
    const uint32_t width = Number();
    const uint32_t height = Number();
    white_ = Number();
    if (white_ == 0 || white_ > 0xffff) throw Undecodable("PPM or PGM", "its depth is invalid");
    data_.Take(1);
    return size_ = CheckedSize(width, height);
  }

  Image Decode(const DecodeTarget& target) override {
    const size_t stride = size_t{grey_ ? 1U : 3U} * size_.width * (white_ > 255 ? 2 : 1);
    if (binary_ && IsZeroFilledRaster(data_.rest().substr(0, stride * size_.height), stride)) {
      throw MakeZeroFilledError("PPM or PGM");
    }
    if (white_ > 255) return DecodeHighDepth(target);
    Shrinker shrinker(size_, target);
    std::vector<uint8_t> row(3 * size_.width);
    const size_t copies = grey_ ? 3 : 1;
    for (int y = 0; y < size_.height; ++y) {
      if (binary_ && white_ == 255) {
        const uint8_t* samples = Unsigned(data_.Take(row.size() / copies));
        if (grey_) {
          for (int x = 0; x < size_.width; ++x) std::fill_n(&row[3 * x], 3, samples[x]);
        } else {
          std::copy_n(samples, row.size(), row.data());
        }
      } else {
        for (size_t i = 0; i < row.size(); i += copies) {
          const uint32_t sample = binary_ ? data_.Byte() : Number();
          std::fill_n(&row[i], copies, (std::min(sample, white_) * 255 + white_ / 2) / white_);
        }
      }
      shrinker.AddRow(y, row);
    }
    return std::move(shrinker).Finish();
  }

 private:
  Image DecodeHighDepth(const DecodeTarget& target) {
    const SampleFormat format{.color_count = grey_ ? 1 : 3,
                              .max_value = static_cast<double>(white_),
                              .is_range_exact = white_ != 0xffff};
    HighDepthDownsampler downsampler(size_, target, format);
    std::vector<uint16_t> row(format.channel_count() * size_.width);
    for (int y = 0; y < size_.height; ++y) {
      for (uint16_t& sample : row) {
        sample = std::min<uint32_t>(binary_ ? data_.BigEndian(2) : Number(), white_);
      }
      downsampler.AddRow<uint16_t>(y, row);
    }
    return downsampler.Finish({});
  }

  // The next decimal number, after any white space and comments.
  uint32_t Number() {
    for (bool comment = false;;) {
      const char next = ByteReader(data_).Byte();
      comment = next == '#' || (comment && next != '\n' && next != '\r');
      if (!comment && next > ' ') break;
      data_.Take(1);
    }
    const std::string_view text = data_.rest();
    uint32_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc()) throw Undecodable("PPM or PGM", "a number is invalid");
    data_.Take(end - text.begin());
    return number;
  }

  ByteReader data_;
  Size size_;
  bool grey_ = false;
  bool binary_ = false;
  uint32_t white_ = 0;
};

}  // namespace

std::unique_ptr<Decoder> OpenPnm(std::string_view bytes) {
  return std::make_unique<PnmDecoder>(bytes);
}

}  // namespace semscene
