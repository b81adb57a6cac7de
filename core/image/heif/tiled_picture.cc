#include "core/image/heif/tiled_picture.h"

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include "base/limits.h"
#include "base/text.h"
#include "core/image/colour.h"
#include "core/image/high_depth_downsampler.h"
#include "core/image/shrinker.h"
#include "core/image/zero_fill.h"

namespace semscene {
namespace {

// Enough for the most pixels in tiles of 256 x 256.
constexpr size_t kMaxTiles = 4096;
// Encoders round a picture's sides up to whole blocks.
constexpr int kCodingMargin = 128;

Size DeclaredSize(const HeifItem& item) {
  ByteReader extent(item.Property("ispe"), kHeifName);
  if (extent.rest().empty()) throw Undecodable(kHeifName, "a picture has no size");
  const int64_t width = extent.BigEndian(8) & 0xffffffff;
  return CheckedSize(width, extent.BigEndian(4));
}

// The samples, a copy for the filters, and the decoder's notes on each block.
size_t DecodedBytes(const CodedFormat& format) {
  constexpr size_t kSamplesInTwoPixels[] = {2, 3, 4, 6};
  const Size padded{format.size.width + kCodingMargin, format.size.height + kCodingMargin};
  return padded.area() * format.frames *
         (kSamplesInTwoPixels[format.chroma] * (format.bits > 8 ? 2 : 1) + 2);
}

std::optional<CodedColours> DeclaredColours(const HeifItem& item) {
  for (const auto& [type, data] : item.properties) {
    if (type != "colr" || !data.starts_with("nclx")) continue;
    ByteReader fields(data, kHeifName);
    fields.Take(4);
    const Cicp cicp{static_cast<int>(fields.BigEndian(2)), static_cast<int>(fields.BigEndian(2))};
    return CodedColours{static_cast<int>(fields.BigEndian(2)), fields.Byte() >= 0x80, cicp};
  }
  return std::nullopt;
}

std::string FindIccProfile(const HeifItem& item) {
  for (const auto& [type, data] : item.properties) {
    if (type == "colr" && (data.starts_with("prof") || data.starts_with("rICC"))) {
      return std::string(data.substr(4, kMaxIccProfileBytes));
    }
  }
  return {};
}

// Interleaves the planes, on the 8-bit scale, for the pixels of row `y` from `left` on.
template <typename Sample, typename Output>
void ReadYuvRow(const YuvPicture& picture, int y, int left, std::span<Output> row) {
  const int chroma = picture.format.chroma;
  const int extra_bits = sizeof(Sample) == 1 ? 0 : picture.format.bits - 8;
  const auto samples = [&](int c, int at) {
    return reinterpret_cast<const Sample*>(picture.planes[c] + at * picture.strides[c]);
  };
  const Sample* luma = samples(0, y);
  const Sample* blue = chroma == 0 ? nullptr : samples(1, chroma == 1 ? y / 2 : y);
  const Sample* red = chroma == 0 ? nullptr : samples(2, chroma == 1 ? y / 2 : y);
  const int halved = chroma < 3 ? 1 : 0;
  const auto scale = [&](Sample sample) -> Output {
    if constexpr (std::is_floating_point_v<Output>)
      return sample / static_cast<float>(1 << extra_bits);
    return sample >> extra_bits;
  };
  for (size_t i = 0, x = left; i < row.size(); i += 3, ++x) {
    row[i] = scale(luma[x]);
    row[i + 1] = chroma == 0 ? 128 : scale(blue[x >> halved]);
    row[i + 2] = chroma == 0 ? 128 : scale(red[x >> halved]);
  }
}

// Adds `part` of a tile to a Shrinker or a HighDepthDownsampler, with its corner at (x, y).
template <typename Output>
void AddTile(const YuvPicture& picture, const Rect& part, int x, int y, auto& downsampler) {
  const auto read_row =
      picture.format.bits > 8 ? ReadYuvRow<uint16_t, Output> : ReadYuvRow<uint8_t, Output>;
  std::vector<Output> row(3 * part.size.width);
  for (int i = 0; i < part.size.height; ++i) {
    read_row(picture, part.top + i, part.left, row);
    downsampler.AddRow(y + i, std::span<const Output>(row), x);
  }
}

}  // namespace

TiledPicture::TiledPicture(const HeifContainer& container, const HeifItem& item)
    : item_(&item), tiles_{&item}, size_(DeclaredSize(item)) {
  int rows = 1;
  if (item.type == "grid") {
    ByteReader grid(item.extents.empty() ? "" : item.extents.front(), kHeifName);
    rows = (grid.BigEndian(3) & 255) + 1;
    columns_ = grid.Byte() + 1;
    if (std::cmp_not_equal(item.sources.size(), rows * columns_) ||
        item.sources.size() > kMaxTiles) {
      throw Undecodable(kHeifName, "its grid has the wrong number of tiles");
    }
    tiles_.clear();
    for (const uint32_t id : item.sources) tiles_.push_back(&container.Item(id));
  }
  const HeifItem& first = *tiles_.front();
  if (first.type != "hvc1" && first.type != "av01") {
    throw Undecodable(kHeifName, fmt::format("its picture is of type {}", Printable(first.type)));
  }
  codec_ = first.type == "hvc1" ? &kHevcCodec : &kAv1Codec;
  tile_size_ = DeclaredSize(first);
  size_t data_bytes = 0;
  for (const HeifItem* tile : tiles_) {
    data_bytes += tile->data_bytes + tile->Property("hvcC").size();
    // Neither codec's data ends in zeros.
    if (!tile->extents.empty() && CountTrailingZeros(tile->extents.back()) >= 32) {
      throw MakeZeroFilledError(kHeifName);
    }
    most_data_bytes_ = std::max(most_data_bytes_, tile->data_bytes);
  }
  const CodedFormat format = codec_->probe(first);
  if (columns_ * tile_size_.width < size_.width || rows * tile_size_.height < size_.height ||
      format.size.width > tile_size_.width + kCodingMargin ||
      format.size.height > tile_size_.height + kCodingMargin || data_bytes > 2 * kMaxImageBytes ||
      tile_size_.area() * tiles_.size() > 2 * kMaxImagePixels) {
    throw Undecodable(kHeifName, "its pictures do not match its size");
  }
  picture_bytes_ = DecodedBytes(format);
}

size_t TiledPicture::MemoryBytes() const {
  constexpr size_t kDecoderBytes = size_t{4} << 20;
  return kDecoderBytes + picture_bytes_ + 2 * most_data_bytes_;
}

void TiledPicture::DecodeTiles(const Rect& crop, const DecodeTarget& target,
                               const TileCallback& on_tile) const {
  const Rect region = target.region.ToPixels(crop.size);
  // Averaging hides the blocks' edges as well as the filters would.
  const bool smooth = region.size.width < 4 * target.min_size.width ||
                      region.size.height < 4 * target.min_size.height;
  for (size_t i = 0; i < tiles_.size(); ++i) {
    // From the crop's corner.
    const int x = static_cast<int>(i % columns_) * tile_size_.width - crop.left;
    const int y = static_cast<int>(i / columns_) * tile_size_.height - crop.top;
    const int left = std::max(x, region.left),
              right = std::min(x + tile_size_.width, region.right());
    const int top = std::max(y, region.top),
              bottom = std::min(y + tile_size_.height, region.bottom());
    if (left >= right || top >= bottom) continue;
    if (DecodedBytes(codec_->probe(*tiles_[i])) > picture_bytes_) {
      throw Undecodable(kHeifName, "its tiles differ in size");
    }
    codec_->decode(*tiles_[i], smooth, [&](const YuvPicture& picture) {
      if (picture.format.size.width < right - x || picture.format.size.height < bottom - y) {
        throw Undecodable(kHeifName, "a picture is smaller than declared");
      }
      on_tile(picture, {left - x, top - y, {right - left, bottom - top}}, left, top);
    });
  }
}

Image TiledPicture::Decode(const Rect& crop, const DecodeTarget& target) const {
  std::optional<CodedColours> colours = DeclaredColours(*item_);
  if (!colours) colours = DeclaredColours(*tiles_.front());
  ColorEncoding encoding{FindIccProfile(*item_)};
  if (encoding.icc_profile.empty()) encoding.icc_profile = FindIccProfile(*tiles_.front());

  // The conversion to RGB is linear, so it can wait until there are fewer pixels.
  std::optional<Shrinker> shrinker;
  std::optional<HighDepthDownsampler> high_depth;
  bool is_gray = false;
  DecodeTiles(crop, target, [&](const YuvPicture& picture, const Rect& part, int x, int y) {
    if (!shrinker && !high_depth) {
      if (!colours) colours = picture.colours;
      is_gray = picture.format.chroma == 0;
      // These curves stretch the samples too far for 8 bits.
      if (colours->cicp.is_hdr() || colours->cicp.transfer == Cicp::kLinear) {
        high_depth.emplace(crop.size, target, SampleFormat());
      } else {
        shrinker.emplace(crop.size, target);
      }
    }
    if (shrinker) AddTile<uint8_t>(picture, part, x, y, *shrinker);
    if (high_depth) AddTile<float>(picture, part, x, y, *high_depth);
  });
  if (!shrinker && !high_depth) throw Undecodable(kHeifName, "no tile is visible");

  const YccMatrix matrix =
      GetYccMatrix(is_gray ? CodedColours().matrix : colours->matrix, colours->full_range);
  // An auxiliary image, such as an alpha plane, is not a color.
  encoding.cicp = colours->cicp;
  if (!item_->Property("auxC").empty()) encoding = {};
  if (high_depth) {
    std::vector<float> samples = high_depth->TakeMeans();
    YccToRgb(samples, matrix);
    return ConvertSamplesToSrgb(samples, high_depth->size(), encoding);
  }
  Image image = std::move(*shrinker).Finish();
  YccToRgb(image.pixels, 3, matrix);
  ConvertToSrgb(image, encoding, is_gray ? 1 : 3);
  return image;
}

}  // namespace semscene
