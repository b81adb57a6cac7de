// The parts of EXIF and XMP that affect the pixels.
#pragma once

#include <optional>
#include <string_view>

namespace semscene {

// What may stand before the TIFF header in a block of EXIF data.
inline constexpr std::string_view kExifPrefix("Exif\0\0", 6);

struct ExifFields {
  std::optional<int> orientation;  // 1 to 8.
  // Cameras mark Adobe RGB here, and embed no profile.
  bool is_adobe_rgb = false;
};

// `exif` may lack the prefix. Invalid data gives no fields.
ExifFields ParseExif(std::string_view exif);

// The tiff:Orientation property, 1 to 8; 1 if the packet has no valid one.
int ParseXmpOrientation(std::string_view xmp);

}  // namespace semscene
