#include <libde265/de265.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/image/heif/codecs.h"

namespace semscene {
namespace {

// Types of NAL unit (ITU-T H.265, table 7-1).
constexpr int kFirstKeySlice = 16;
constexpr int kLastKeySlice = 21;
constexpr int kVideoParameters = 32;
constexpr int kSequenceParameters = 33;
constexpr int kPictureParameters = 34;
constexpr size_t kMaxNalUnits = 1000;

int NalType(std::string_view unit) { return unit[0] >> 1 & 63; }

// The parameter sets and the slices of an item's first picture. `data` is the item's.
std::vector<std::string_view> NalUnits(const HeifItem& item, std::string_view data) {
  std::vector<std::string_view> units;
  int pictures = 0;
  const auto add = [&](std::string_view unit) {
    if (unit.size() < 3 || (unit[0] & 1) != 0 || (unit[1] & 0xf8) != 0) return;  // Another layer.
    const int type = NalType(unit);
    const bool slice = type >= kFirstKeySlice && type <= kLastKeySlice;
    if (slice && (unit[2] & 0x80) != 0) ++pictures;
    if (slice ? pictures == 1
              : pictures == 0 && type >= kVideoParameters && type <= kPictureParameters) {
      units.push_back(unit);
    }
    if (units.size() > kMaxNalUnits) throw Undecodable("HEIC", "a picture has too many parts");
  };
  ByteReader config(item.Property("hvcC"), "HEIC");
  const int length_bytes = (config.Take(22).back() & 3) + 1;
  for (int arrays = config.Byte(); arrays > 0; --arrays) {
    for (int count = config.BigEndian(3) & 0xffff; count > 0; --count) {
      add(config.Take(config.BigEndian(2)));
    }
  }
  for (ByteReader rest(data, "HEIC"); !rest.rest().empty();) {
    add(rest.Take(rest.BigEndian(length_bytes)));
  }
  return units;
}

// Reads the bits of a NAL unit, without the 3 that is put after each two zero bytes.
class NalBits {
 public:
  explicit NalBits(std::string_view unit) : bytes_(unit, "HEIC") {}

  // Of more than 32 bits, the last 32.
  uint32_t Take(int count) {
    uint32_t value = 0;
    for (; count > 0; --count) {
      if (left_ == 0) {
        recent_ = recent_ << 8 | bytes_.Byte();
        if ((recent_ & 0xffffff) == 3) recent_ = recent_ << 8 | bytes_.Byte();
        left_ = 8;
      }
      value = value << 1 | (recent_ >> --left_ & 1);
    }
    return value;
  }

  uint32_t ExpGolomb() {
    int zeros = 0;
    while (Take(1) == 0) {
      if (++zeros > 20) throw Undecodable("HEIC", "a number in its header is too large");
    }
    return (1U << zeros) - 1 + Take(zeros);
  }

 private:
  ByteReader bytes_;
  uint32_t recent_ = ~0U;
  int left_ = 0;
};

// The start of a sequence parameter set (7.3.2.2).
CodedFormat ReadSequenceParameters(std::string_view unit) {
  NalBits bits(unit);
  const int sub_layers = bits.Take(16 + 4 + 3) & 7;
  bits.Take(1 + 96);
  int profile_bits = 0;
  for (int i = 0; sub_layers > 0 && i < 8; ++i) {
    const uint32_t present = bits.Take(2);
    if (i < sub_layers) profile_bits += present / 2 * 88 + present % 2 * 8;
  }
  bits.Take(profile_bits);
  bits.ExpGolomb();
  CodedFormat format{.chroma = static_cast<int>(bits.ExpGolomb())};
  const bool separate_planes = format.chroma == 3 && bits.Take(1) == 1;
  const uint32_t width = bits.ExpGolomb();
  format.size = CheckedSize(width, bits.ExpGolomb());
  for (int margins = 4 * bits.Take(1); margins > 0; --margins) bits.ExpGolomb();
  format.bits = 8 + bits.ExpGolomb();
  const int chroma_bits = 8 + bits.ExpGolomb();
  if (format.chroma > 3 || separate_planes || format.bits > 16 ||
      (format.chroma > 0 && chroma_bits != format.bits)) {
    throw Undecodable("HEIC", "its samples have an unusual layout");
  }
  return format;
}

CodedFormat ProbeHevc(const HeifItem& item) {
  const std::string data = item.Data();
  std::optional<std::string_view> found;
  for (const std::string_view unit : NalUnits(item, data)) {
    if (NalType(unit) != kSequenceParameters) continue;
    if (found && unit != found) throw Undecodable("HEIC", "a picture has two different headers");
    found = unit;
  }
  if (!found) throw Undecodable("HEIC", "a picture has no header");
  return ReadSequenceParameters(*found);
}

void DecodeHevc(const HeifItem& item, bool smooth,
                const std::function<void(const YuvPicture&)>& use) {
  const auto check = [](de265_error status) {
    if (status != DE265_OK) throw Undecodable("HEIC", de265_get_error_text(status));
  };
  // Otherwise its tables are built anew for each tile.
  static const de265_error initialised = de265_init();
  check(initialised);
  const std::unique_ptr<de265_decoder_context, decltype(&de265_free_decoder)> decoder(
      de265_new_decoder(), de265_free_decoder);
  for (const de265_param filter :
       {DE265_DECODER_PARAM_DISABLE_DEBLOCKING, DE265_DECODER_PARAM_DISABLE_SAO}) {
    de265_set_parameter_bool(decoder.get(), filter, smooth ? 0 : 1);
  }
  for (const std::string data = item.Data(); const std::string_view unit : NalUnits(item, data)) {
    check(de265_push_NAL(decoder.get(), unit.data(), unit.size(), 0, nullptr));
  }
  check(de265_flush_data(decoder.get()));
  for (int more = 1; more != 0;) {
    check(de265_decode(decoder.get(), &more));
    check(de265_get_warning(decoder.get()));
    if (de265_peek_next_picture(decoder.get()) != nullptr) break;
  }
  const de265_image* image = de265_peek_next_picture(decoder.get());
  if (image == nullptr) throw Undecodable("HEIC", "a picture has no pixels");

  YuvPicture picture{
      .format = {.size = {de265_get_image_width(image, 0), de265_get_image_height(image, 0)},
                 .bits = de265_get_bits_per_pixel(image, 0),
                 .chroma = de265_get_chroma_format(image)},
      .colours = {de265_get_image_matrix_coefficients(image),
                  de265_get_image_full_range_flag(image) != 0,
                  {de265_get_image_colour_primaries(image),
                   de265_get_image_transfer_characteristics(image)}}};
  for (int c = 0; c < (picture.format.chroma == 0 ? 1 : 3); ++c) {
    int stride = 0;
    picture.planes[c] = de265_get_image_plane(image, c, &stride);
    picture.strides[c] = stride;
  }
  use(picture);
}

}  // namespace

const HeifCodec kHevcCodec = {ProbeHevc, DecodeHevc};

}  // namespace semscene
