#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

#include "core/image/formats.h"
#include "core/image/shrinker.h"
#include "core/image/tiff/page.h"

namespace semscene {
namespace {

class TiffRgbaReader : public TiffPageReader {
 public:
  TiffRgbaReader(TiffFile& file, const TiffLayout& layout) : file_(file), layout_(layout) {
    std::array<char, 1024> message{};
    if (TIFFRGBAImageBegin(&image_, file.get(), /*stop on error*/ 1, message.data()) == 0) {
      throw Undecodable("TIFF", message.data());
    }
    image_.req_orientation = image_.orientation;  // As stored: libtiff mirrors but cannot rotate.
  }
  ~TiffRgbaReader() override { TIFFRGBAImageEnd(&image_); }

  size_t GetBufferBytes() const override {
    return size_t{4} * layout_.size.width * layout_.band_rows +
           (layout_.is_planar ? 4 : 1) * layout_.block_bytes;
  }

  Image Decode(const DecodeTarget& target, const ColorEncoding& encoding) override {
    Shrinker shrinker(layout_.size, target, 4);
    const auto [width, height] = layout_.size;
    std::vector<uint32_t> band(static_cast<size_t>(width) * layout_.band_rows);
    std::vector<uint8_t> samples(layout_.by_row ? layout_.block_bytes : 0);
    for (int top = 0; top < height; top += layout_.band_rows) {
      const int rows = std::min(layout_.band_rows, height - top);
      if (layout_.by_row) {
        file_.Check(TIFFReadScanline(file_.get(), samples.data(), top) == 1);
        image_.put.contig(&image_, band.data(), 0, top, width, 1, 0, 0, samples.data());
      } else {
        image_.row_offset = top;
        file_.Check(TIFFRGBAImageGet(&image_, band.data(), width, rows) == 1);
      }
      for (size_t y = 0; std::cmp_less(y, rows); ++y) {
        const std::span row(reinterpret_cast<uint8_t*>(&band[y * width]), 4 * width);
        if (image_.alpha != 0) LayOverWhite(row);
        shrinker.AddRow(top + y, row);
      }
    }
    Image image = std::move(shrinker).Finish();
    ConvertToSrgb(image, encoding, image_.photometric <= PHOTOMETRIC_MINISBLACK ? 1 : 3);
    return image;
  }

 private:
  // libtiff gives colors that are already multiplied by their alpha.
  static void LayOverWhite(std::span<uint8_t> rgba) {
    for (size_t i = 0; i < rgba.size(); i += 4) {
      const int white = 255 - rgba[i + 3];
      for (size_t c = 0; c < 4; ++c) rgba[i + c] = std::min(255, rgba[i + c] + white);
    }
  }

  TiffFile& file_;
  TiffLayout layout_;
  TIFFRGBAImage image_{};
};

}  // namespace

std::unique_ptr<TiffPageReader> CreateTiffRgbaReader(TiffFile& file, const TiffLayout& layout) {
  return std::make_unique<TiffRgbaReader>(file, layout);
}

}  // namespace semscene
