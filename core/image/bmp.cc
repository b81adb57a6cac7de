// Windows bitmaps. The small libraries for them either lack run-length coding or hold the whole
// image, and take a file that is cut short for a whole one.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <span>
#include <utility>
#include <vector>

#include "core/image/byte_reader.h"
#include "core/image/formats.h"
#include "core/image/shrinker.h"
#include "core/image/zero_fill.h"

namespace semscene {
namespace {

class BmpDecoder : public Decoder {
 public:
  explicit BmpDecoder(std::string_view bytes) : bytes_(bytes), data_(bytes, "BMP") {}

  Size ReadHeader() override {
    ByteReader header(bytes_, "BMP");
    header.Take(10);
    data_.Take(header.LittleEndian(4));
    const uint32_t header_bytes = header.LittleEndian(4);
    const bool os2 = header_bytes == 12;
    const int64_t width = static_cast<int32_t>(header.LittleEndian(os2 ? 2 : 4));
    const int64_t height = static_cast<int32_t>(header.LittleEndian(os2 ? 2 : 4));
    top_down_ = height < 0;
    header.Take(2);
    bits_ = header.LittleEndian(2);
    const uint32_t coding = os2 ? 0 : header.LittleEndian(4);
    run_length_ = (coding == 1 && bits_ == 8) || (coding == 2 && bits_ == 4);
    const bool has_masks = (coding == 3 || coding == 6) && (bits_ == 16 || bits_ == 32);
    if ((coding != 0 && !run_length_ && !has_masks) || bits_ > 32 ||
        (bits_ != 24 && !std::has_single_bit(bits_))) {
      throw Undecodable("BMP", fmt::format("compression {} at {} bits a pixel", coding, bits_));
    }
    if (bits_ == 16) masks_ = {0x7c00, 0x3e0, 0x1f, 0};
    if (has_masks) {
      header.Take(20);
      const int count = header_bytes >= 56 || coding == 6 ? 4 : 3;
      for (int c = 0; c < count; ++c) masks_[c] = header.LittleEndian(4);
    }
    if (bits_ <= 8) ReadPalette(size_t{14} + header_bytes, os2 ? 3 : 4);
    return size_ = CheckedSize(width, std::abs(height));
  }

  Image Decode(const DecodeTarget& target) override {
    const size_t stride = (size_.width * bits_ + 31) / 32 * 4;
    if (bits_ >= 24 && IsZeroFilledRaster(data_.rest().substr(0, stride * size_.height), stride)) {
      throw MakeZeroFilledError("BMP");
    }
    if (masks_[3] != 0 && !UsesAlpha(stride)) masks_[3] = 0;
    const int channels = masks_[3] != 0 ? 4 : 3;
    Shrinker shrinker(size_, target, channels);
    std::vector<uint8_t> row(size_.width * channels);
    std::vector<uint8_t> indices(size_.width);
    for (int y = 0; y < size_.height; ++y) {
      if (run_length_) {
        ReadRuns(indices);
        LookUp(indices.data(), 8, row);
      } else if (bits_ <= 8) {
        LookUp(Unsigned(data_.Take(stride)), bits_, row);
      } else {
        Unpack(Unsigned(data_.Take(stride)), channels, row);
      }
      shrinker.AddRow(top_down_ ? y : size_.height - 1 - y, row);
    }
    return std::move(shrinker).Finish();
  }

 private:
  void ReadPalette(size_t start, size_t entry_bytes) {
    const size_t end = bytes_.size() - data_.rest().size();
    for (size_t i = 0; i < palette_.size() && start + (i + 1) * entry_bytes <= end; ++i) {
      const uint8_t* bgr = Unsigned(bytes_) + start + i * entry_bytes;
      palette_[i] = {bgr[2], bgr[1], bgr[0]};
    }
  }

  // Many programs declare an alpha channel and leave it at zero.
  bool UsesAlpha(size_t stride) const {
    ByteReader data = data_;
    for (size_t i = 0; i < stride * size_.height; i += bits_ / 8) {
      if ((data.LittleEndian(bits_ / 8) & masks_[3]) != 0) return true;
    }
    return false;
  }

  void LookUp(const uint8_t* indices, int bits, std::span<uint8_t> row) const {
    for (size_t x = 0; x < row.size() / 3; ++x) {
      std::ranges::copy(palette_[PackedSample(indices, x, bits)], &row[3 * x]);
    }
  }

  void Unpack(const uint8_t* pixels, size_t channels, std::span<uint8_t> row) const {
    const size_t step = bits_ / 8;
    for (size_t c = 0; c < channels; ++c) {
      const int shift = std::countr_zero(masks_[c]) % 32;
      const uint32_t most = masks_[c] >> shift;
      const uint8_t* pixel = pixels;
      if (most == 255 && shift % 8 == 0 && std::cmp_less(shift, bits_)) {
        for (size_t i = c; i < row.size(); i += channels, pixel += step) row[i] = pixel[shift / 8];
        continue;
      }
      // Rounded up, so that the largest value becomes 255.
      const uint64_t scale = (uint64_t{255} << 32) / std::max(most, 1U) + 1;
      for (size_t i = c; i < row.size(); i += channels, pixel += step) {
        uint32_t value = 0;
        for (size_t byte = 0; byte < step; ++byte) value |= uint32_t{pixel[byte]} << (8 * byte);
        row[i] = (value >> shift & most) * scale >> 32;
      }
    }
  }

  // Pixels that the runs jump over take the palette's first colour.
  void ReadRuns(std::span<uint8_t> indices) {
    std::ranges::fill(indices, 0);
    if (rows_to_skip_ > 0) --rows_to_skip_;
    if (rows_to_skip_ > 0) return;
    const auto put = [&](const uint8_t* samples, int count, int period) {
      for (int i = 0; i < count && x_ < indices.size(); ++i) {
        indices[x_++] = PackedSample(samples, i % period, bits_);
      }
    };
    while (true) {
      const uint8_t count = data_.Byte();
      const uint8_t code = data_.Byte();
      if (count > 0) {
        put(&code, count, 8 / bits_);
      } else if (code > 2) {
        put(Unsigned(data_.Take((code * bits_ + 15) / 16 * 2)), code, code);
      } else if (code == 2) {
        x_ += data_.Byte();
        rows_to_skip_ = data_.Byte();
        if (rows_to_skip_ > 0) return;
      } else {  // The end of the row, or of the image.
        x_ = 0;
        rows_to_skip_ = code == 1 ? size_.height + 1 : 0;
        return;
      }
    }
  }

  std::string_view bytes_;
  ByteReader data_;
  Size size_;
  uint32_t bits_ = 0;
  bool top_down_ = false;
  bool run_length_ = false;
  std::array<uint32_t, 4> masks_ = {0xff0000, 0xff00, 0xff, 0};
  std::array<std::array<uint8_t, 3>, 256> palette_{};
  size_t x_ = 0;  // Where the runs go on.
  int rows_to_skip_ = 0;
};

}  // namespace

std::unique_ptr<Decoder> OpenBmp(std::string_view bytes) {
  return std::make_unique<BmpDecoder>(bytes);
}

}  // namespace semscene
