// Images as the bytes of a file.
#pragma once

#include <string>
#include <string_view>

#include "core/image/image.h"

namespace semscene {

std::string EncodeJpeg(const Image& image, int quality = 85);

// The text chunk near the start of every PNG that we make.
inline constexpr std::string_view kPngMark{"Software\0semscene", 17};

std::string EncodePng(const Image& image);

}  // namespace semscene
