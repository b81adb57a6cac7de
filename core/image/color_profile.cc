#include "core/image/color_profile.h"

#include <lcms2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <mutex>
#include <tuple>
#include <vector>

#include "base/sha256.h"
#include "core/image/colour.h"
#include "core/image/hdr.h"

namespace semscene {
namespace {

using Profile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;
using Transform = std::shared_ptr<void>;

constexpr size_t kMaxCachedTransforms = 16;
// The variants of the sRGB profile differ by this many of 255 levels.
constexpr int kSrgbTolerance = 2;

// The chromaticities of red, green and blue. Null for sRGB's, and for unknown code points.
const cmsCIExyYTRIPLE* FindPrimaries(int code_point) {
  static constexpr cmsCIExyYTRIPLE kBt2020{{.708, .292, 1}, {.170, .797, 1}, {.131, .046, 1}};
  static constexpr cmsCIExyYTRIPLE kP3{{.680, .320, 1}, {.265, .690, 1}, {.150, .060, 1}};
  static constexpr cmsCIExyYTRIPLE kAdobeRgb{{.64, .33, 1}, {.21, .71, 1}, {.15, .06, 1}};
  if (code_point == 9) return &kBt2020;
  if (code_point == 11 || code_point == 12) return &kP3;
  return code_point == Cicp::kAdobeRgbPrimaries ? &kAdobeRgb : nullptr;
}

// 0 for sRGB's curve, and for those that displays treat like it.
double GetDecodingGamma(const ColorEncoding& encoding) {
  if (encoding.cicp.is_hdr() || encoding.cicp.transfer == Cicp::kLinear) return 1;
  return encoding.cicp.transfer == 5 ? 2.8 : encoding.gamma;
}

Profile CreateProfile(const ColorEncoding& encoding, int color_count) {
  static constexpr cmsCIExyY kD65{.3127, .3290, 1};
  static constexpr cmsCIExyYTRIPLE kSrgb{{.64, .33, 1}, {.30, .60, 1}, {.15, .06, 1}};
  static constexpr std::array kSrgbCurve = {2.4, 1 / 1.055, .055 / 1.055, 1 / 12.92, .04045};
  const double gamma = GetDecodingGamma(encoding);
  const std::unique_ptr<cmsToneCurve, decltype(&cmsFreeToneCurve)> curve(
      gamma > 0 ? cmsBuildGamma(nullptr, gamma)
                : cmsBuildParametricToneCurve(nullptr, 4, kSrgbCurve.data()),
      cmsFreeToneCurve);
  const std::array curves = {curve.get(), curve.get(), curve.get()};
  const cmsCIExyYTRIPLE* primaries = FindPrimaries(encoding.cicp.primaries);
  return {color_count == 1 ? cmsCreateGrayProfile(&kD65, curve.get())
                           : cmsCreateRGBProfile(&kD65, primaries != nullptr ? primaries : &kSrgb,
                                                 curves.data()),
          cmsCloseProfile};
}

// Null if the profile is invalid or is for another color space than `input_format`.
Transform CreateTransform(const Profile& profile, cmsUInt32Number input_format,
                          cmsUInt32Number flags = 0) {
  if (!profile) return nullptr;
  const Profile srgb(cmsCreate_sRGBProfile(), cmsCloseProfile);
  // Without its cache of the last pixel, a transform is thread-safe.
  cmsHTRANSFORM transform = cmsCreateTransform(
      profile.get(), input_format, srgb.get(), TYPE_RGB_8, INTENT_RELATIVE_COLORIMETRIC,
      flags | cmsFLAGS_NOCACHE | cmsFLAGS_BLACKPOINTCOMPENSATION);
  return transform != nullptr ? Transform(transform, cmsDeleteTransform) : nullptr;
}

// A gray pixel is the first of three equal bytes.
cmsUInt32Number GetByteFormat(int color_count) {
  if (color_count == 1) return TYPE_GRAY_8 | EXTRA_SH(2);
  return color_count == 3 ? TYPE_RGB_8 : TYPE_CMYK_8_REV;
}

bool IsNearIdentity(const Transform& transform, int color_count) {
  std::vector<uint8_t> probe;
  for (int level = 0; level < 256; level += 15) {
    const auto value = static_cast<uint8_t>(level);
    probe.append_range(std::array{value, value, value});
    if (color_count == 1) continue;
    probe.append_range(std::array<uint8_t, 9>{value, 64, 192, 192, value, 64, 64, 192, value});
  }
  std::vector<uint8_t> converted(probe.size());
  cmsDoTransform(transform.get(), probe.data(), converted.data(), probe.size() / 3);
  return std::ranges::equal(probe, converted,
                            [](int lhs, int rhs) { return std::abs(lhs - rhs) <= kSrgbTolerance; });
}

Transform CreateTransform(const ColorEncoding& encoding, int color_count, bool is_float) {
  const std::string& icc = encoding.icc_profile;
  Profile profile(icc.empty() || icc.size() > kMaxIccProfileBytes || encoding.cicp.is_hdr()
                      ? nullptr
                      : cmsOpenProfileFromMem(icc.data(), icc.size()),
                  cmsCloseProfile);
  Transform transform = CreateTransform(profile, GetByteFormat(color_count));
  if (!transform && color_count != 4) {
    profile = CreateProfile(encoding, color_count);
    transform = CreateTransform(profile, GetByteFormat(color_count));
  }
  if (!transform || (color_count != 4 && IsNearIdentity(transform, color_count))) return nullptr;
  if (!is_float) return transform;
  constexpr cmsUInt32Number kFloatFormats[] = {0, TYPE_GRAY_FLT, 0, TYPE_RGB_FLT, TYPE_CMYK_FLT};
  // An optimized transform is a coarse lookup table, which loses the shadows of linear light.
  return CreateTransform(profile, kFloatFormats[color_count], cmsFLAGS_NOOPTIMIZE);
}

// Null if no transform is needed. Creating one takes milliseconds, so they are cached.
Transform GetTransform(const ColorEncoding& encoding, int color_count, bool is_float) {
  const double gamma = GetDecodingGamma(encoding);
  if (encoding.icc_profile.empty() && gamma == 0 &&
      FindPrimaries(encoding.cicp.primaries) == nullptr) {
    return nullptr;
  }
  auto key = std::tuple(Sha256(encoding.icc_profile), encoding.cicp.primaries,
                        encoding.cicp.is_hdr(), gamma, color_count, is_float);
  static std::mutex mutex;
  static std::map<decltype(key), Transform> cache;
  {
    const std::lock_guard lock(mutex);
    if (const auto entry = cache.find(key); entry != cache.end()) return entry->second;
  }
  Transform transform = CreateTransform(encoding, color_count, is_float);
  const std::lock_guard lock(mutex);
  if (cache.size() == kMaxCachedTransforms) cache.clear();
  return cache[std::move(key)] = std::move(transform);
}

}  // namespace

bool IsSrgb(const ColorEncoding& encoding, int color_count) {
  return GetTransform(encoding, color_count, /*is_float=*/false) == nullptr;
}

void ConvertToSrgb(Image& image, const ColorEncoding& encoding, int color_count) {
  if (encoding.cicp.is_hdr()) {
    std::vector<float> samples(image.pixels.begin(), image.pixels.end());
    for (float& sample : samples) sample /= 255;
    image = ConvertSamplesToSrgb(samples, image.size, encoding);
  } else if (const Transform transform = GetTransform(encoding, color_count, /*is_float=*/false)) {
    cmsDoTransform(transform.get(), image.pixels.data(), image.pixels.data(), image.size.area());
  }
}

Image ConvertSamplesToSrgb(std::span<float> samples, Size size, const ColorEncoding& encoding) {
  const size_t color_count = samples.size() / size.area();
  if (encoding.cicp.is_hdr()) ToneMapToLinear(samples, color_count, encoding.cicp.transfer);
  Image image{size, std::vector<uint8_t>(3 * size.area())};
  if (const Transform transform = GetTransform(encoding, color_count, /*is_float=*/true)) {
    if (color_count == 4) {
      for (float& sample : samples) sample *= 100;  // Little CMS takes ink as a percentage.
    }
    cmsDoTransform(transform.get(), samples.data(), image.pixels.data(), size.area());
    return image;
  }
  for (size_t i = 0; i < size.area(); ++i) {
    const float* pixel = &samples[i * color_count];
    for (size_t c = 0; c < 3; ++c) {
      const float value =
          color_count == 4 ? (1 - pixel[c]) * (1 - pixel[3]) : pixel[c % color_count];
      image.pixels[3 * i + c] = std::lrint(255 * value);
    }
  }
  return image;
}

InvertedCmykConverter::InvertedCmykConverter(const ColorEncoding& encoding)
    : transform_(GetTransform(encoding, 4, /*is_float=*/false)) {}

std::span<uint8_t> InvertedCmykConverter::ConvertRow(std::span<uint8_t> pixels) const {
  if (!transform_) return InvertedCmykToRgb(pixels);
  const size_t pixel_count = pixels.size() / 4;
  cmsDoTransform(transform_.get(), pixels.data(), pixels.data(), pixel_count);
  return pixels.first(3 * pixel_count);
}

}  // namespace semscene
