#pragma once

#include <cstdint>
#include <span>

#include "core/image/image.h"

namespace semscene {

inline Size UprightSize(Size stored, int orientation) {
  return orientation >= 5 ? Size{stored.height, stored.width} : stored;
}

// Turns and mirrors, in place, pixels of any number of bytes that were stored with this EXIF
// orientation. Returns their new size.
Size TurnUpright(std::span<uint8_t> pixels, Size stored, int orientation);

// The region of the stored image that becomes `upright_region`.
Region GetStoredRegion(Region upright_region, int orientation);

}  // namespace semscene
