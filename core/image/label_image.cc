#include "core/image/label_image.h"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "base/error.h"
#include "core/image/byte_reader.h"
#include "core/image/formats.h"
#include "core/image/orientation.h"
#include "core/image/png/png_metadata.h"
#include "core/image/png/reader.h"

namespace semscene {
namespace {

// The pixels of a PNG as they are stored: a word with the last channel in its lowest bits.
class StoredPixels {
 public:
  explicit StoredPixels(const PngReader& reader)
      : bits_(reader.bits()), channels_(reader.channels()), indexed_(reader.has_palette()) {
    const std::string_view palette = reader.Chunk("PLTE").substr(0, 3 * 256);
    for (ByteReader entries(palette, "PNG"); entries.rest().size() >= 3;) {
      palette_.push_back(entries.BigEndian(3));
    }
    grey_palette_ = std::ranges::all_of(palette_, [](int rgb) { return rgb % 0x010101 == 0; });
    palette_.resize(256);
  }

  uint64_t At(const uint8_t* row, int x) const {
    if (bits_ < 8) return PackedSample(row, x, bits_);
    const int bytes = channels_ * bits_ / 8;
    uint64_t pixel = 0;
    for (int i = 0; i < bytes; ++i) pixel = pixel << 8 | row[x * bytes + i];
    return pixel;
  }

  LabelValue Value(uint64_t pixel) const {
    const int most = (1 << bits_) - 1;
    const auto channel = [&](int c) {
      return static_cast<int>(pixel >> ((channels_ - 1 - c) * bits_) & most);
    };
    if (indexed_) {
      const int rgb = palette_[pixel];
      return {.index = channel(0), .grey = grey_palette_ ? rgb & 255 : -1, .rgb = rgb};
    }
    LabelValue value{.grey = channel(0)};
    for (int c = 0; c < 3; ++c) {
      const int sample = channel(channels_ >= 3 ? c : 0);
      if (sample != channel(0)) value.grey = -1;
      value.rgb = value.rgb << 8 | sample * 255 / most;
    }
    value.transparent = channels_ % 2 == 0 && channel(channels_ - 1) == 0;
    return value;
  }

 private:
  int bits_;
  int channels_;
  bool indexed_;
  std::vector<int> palette_;
  bool grey_palette_ = false;
};

// The pixel in the middle of each of `cells` equal parts.
std::vector<int> MiddlePixels(int pixels, int cells) {
  std::vector<int> middles(cells);
  for (int i = 0; i < cells; ++i) middles[i] = (2 * i + 1) * pixels / (2 * cells);
  return middles;
}

}  // namespace

Size MaskGrid(Size pixels) {
  return {std::min(pixels.width, kMaxMaskSide), std::min(pixels.height, kMaxMaskSide)};
}

LabelImage DecodeLabelImage(std::string_view bytes) {
  if (!bytes.starts_with(kPngSignature)) throw InvalidInput("a mask must be a PNG file");
  const PngReader reader(bytes);
  const StoredPixels pixels(reader);
  LabelImage image{reader.size(), MaskGrid(reader.size())};
  image.cells.resize(image.size.area());

  std::unordered_map<uint64_t, uint8_t> places;
  const auto place_of = [&](uint64_t pixel) {
    const auto [entry, added] = places.try_emplace(pixel, places.size());
    if (places.size() > 256) {
      throw InvalidInput(
          "the mask has over 256 colours; is it a photo, or are its edges smoothed?");
    }
    if (added) image.values.push_back(pixels.Value(pixel));
    return entry;
  };
  const std::vector<int> xs = MiddlePixels(image.full_size.width, image.size.width);
  const std::vector<int> ys = MiddlePixels(image.full_size.height, image.size.height);
  reader.ReadRows([&](const PngRow row) {
    const auto sampled = std::ranges::lower_bound(ys, row.y);
    if (sampled == ys.end() || *sampled != row.y) return;
    const int step_bits = std::countr_zero<unsigned>(row.step);
    uint8_t* cells = &image.cells[(sampled - ys.begin()) * xs.size()];
    auto last = places.end();
    for (size_t i = 0; i < xs.size(); ++i) {
      if ((xs[i] & (row.step - 1)) != row.first) continue;
      const uint64_t pixel = pixels.At(row.samples, xs[i] >> step_bits);
      if (last == places.end() || pixel != last->first) last = place_of(pixel);
      cells[i] = last->second;
    }
  });
  const int orientation = ReadPngOrientation(reader);
  image.size = TurnUpright(image.cells, image.size, orientation);
  image.full_size = UprightSize(image.full_size, orientation);
  return image;
}

}  // namespace semscene
