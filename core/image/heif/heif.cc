#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <ranges>

#include "core/image/colour.h"
#include "core/image/formats.h"
#include "core/image/heif/container.h"
#include "core/image/heif/tiled_picture.h"

namespace semscene {
namespace {

// A "clap" property gives a size, and an offset from the middle, as fractions.
Rect CleanAperture(std::string_view property, Size whole) {
  if (property.empty()) return {.size = whole};
  ByteReader fields(property, kHeifName);
  std::array<double, 4> values{};
  for (double& value : values) {
    value = static_cast<int32_t>(fields.BigEndian(4));
    value /= std::max<uint64_t>(1, fields.BigEndian(4));
  }
  const auto within = [](double value, int least, int most) {
    return static_cast<int>(std::lround(std::clamp<double>(value, least, most)));
  };
  const Size size{within(values[0], 1, whole.width), within(values[1], 1, whole.height)};
  const Size spare{whole.width - size.width, whole.height - size.height};
  return {within(spare.width / 2.0 + values[2], 0, spare.width),
          within(spare.height / 2.0 + values[3], 0, spare.height), size};
}

// An item's turns and mirrorings as one EXIF orientation. Its EXIF tag only repeats them.
int HeifOrientation(const HeifItem& item) {
  // What each orientation becomes after one more step.
  constexpr int kTurnedLeft[] = {0, 8, 5, 6, 7, 4, 1, 2, 3};
  constexpr int kMirrored[][9] = {{0, 4, 3, 2, 1, 8, 7, 6, 5}, {0, 2, 1, 4, 3, 6, 5, 8, 7}};
  int orientation = 1;
  for (const auto& [type, data] : item.properties) {
    if (data.empty()) continue;
    if (type == "imir") orientation = kMirrored[data[0] & 1][orientation];
    for (int turns = type == "irot" ? data[0] & 3 : 0; turns > 0; --turns) {
      orientation = kTurnedLeft[orientation];
    }
  }
  return orientation;
}

bool IsAlphaPlane(const HeifItem& item) {
  const std::string_view kind = item.Property("auxC");
  return kind.contains("auxiliary:alpha") || kind.contains("hevc:2015:auxid:1");
}

// Takes the primary image.
class HeifDecoder : public Decoder {
 public:
  explicit HeifDecoder(std::string_view bytes)
      : container_(bytes), colour_(container_, container_.Primary()) {}

  Size ReadHeader() override {
    const HeifItem& primary = container_.Primary();
    for (const uint32_t id : primary.auxiliaries) {
      const HeifItem& item = container_.Item(id);
      if (!alpha_ && IsAlphaPlane(item)) alpha_.emplace(container_, item);
    }
    if (alpha_ && alpha_->size() != colour_.size()) {
      throw Undecodable(kHeifName, "its alpha plane has another size");
    }
    crop_ = CleanAperture(primary.Property("clap"), colour_.size());
    return crop_.size;
  }

  size_t MemoryBytes(Size /*min_size*/) override {
    return std::max(colour_.MemoryBytes(), alpha_ ? alpha_->MemoryBytes() : 0);
  }

  int ReadOrientation() override { return HeifOrientation(container_.Primary()); }

  Image Decode(const DecodeTarget& target) override {
    Image image = colour_.Decode(crop_, target);
    if (!alpha_) return image;
    const Image alpha = alpha_->Decode(crop_, target);
    const bool is_premultiplied = container_.Primary().is_premultiplied;
    for (auto [value, opacity] : std::views::zip(image.pixels, alpha.pixels)) {
      value = is_premultiplied ? std::min(255, value + 255 - opacity) : OverWhite(value, opacity);
    }
    return image;
  }

 private:
  HeifContainer container_;
  TiledPicture colour_;
  std::optional<TiledPicture> alpha_;
  Rect crop_;
};

}  // namespace

std::unique_ptr<Decoder> OpenHeif(std::string_view bytes) {
  return std::make_unique<HeifDecoder>(bytes);
}

}  // namespace semscene
