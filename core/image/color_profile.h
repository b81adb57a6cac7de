// Conversion from the color encoding that a file declares to sRGB, through Little CMS.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "core/image/image.h"

namespace semscene {

// A larger profile is ignored.
inline constexpr size_t kMaxIccProfileBytes = size_t{4} << 20;

// Code points of ITU-T H.273. The defaults are sRGB's.
struct Cicp {
  static constexpr int kLinear = 8;
  static constexpr int kPq = 16;
  static constexpr int kHlg = 18;
  // Not in H.273, which reserves this value.
  static constexpr int kAdobeRgbPrimaries = 255;

  int primaries = 1;
  int transfer = 13;

  bool is_hdr() const { return transfer == kPq || transfer == kHlg; }
};

// An HDR `cicp` takes precedence, then a valid `icc_profile`, then `gamma`.
struct ColorEncoding {
  std::string icc_profile;
  Cicp cicp;
  // The exponent from sample to linear light, instead of `cicp.transfer`; 0 if there is none.
  double gamma = 0;
};

// Whether converting gray (1), RGB (3) or CMYK (4) samples would not involve a color transform.
bool IsSrgb(const ColorEncoding& encoding, int color_count);

// Leaves an sRGB image unchanged. A gray image has equal channels and a `color_count` of 1.
void ConvertToSrgb(Image& image, const ColorEncoding& encoding, int color_count = 3);

// `samples` holds 1, 3 or 4 values from 0 to 1 for each pixel, and is overwritten.
Image ConvertSamplesToSrgb(std::span<float> samples, Size size, const ColorEncoding& encoding);

// Converts rows of CMYK as JPEG stores it, inverted.
class InvertedCmykConverter {
 public:
  explicit InvertedCmykConverter(const ColorEncoding& encoding);

  // Returns the start of `pixels`, where the RGB is.
  std::span<uint8_t> ConvertRow(std::span<uint8_t> pixels) const;

 private:
  std::shared_ptr<void> transform_;
};

}  // namespace semscene
