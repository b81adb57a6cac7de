// A JPEG at 1/8 scale, where each block's DC coefficient is a pixel. The AC coefficients of a
// sequential file are passed over, and a progressive file's AC scans are not decoded at all.
#pragma once

#include <cstddef>

#include "core/image/color_profile.h"
#include "core/image/decode_target.h"
#include "core/image/jpeg/libjpeg.h"

namespace semscene {

// Each of these takes a decompressor that has read the header and no more.

// False for arithmetic coding, and for the frames of a video, which leave out their tables.
bool HasDcImage(const jpeg_decompress_struct& info);

size_t DcImageMemoryBytes(const jpeg_decompress_struct& info);

// Reads the rest of the file, and shrinks the result to `target`.
Image ReadDcImage(jpeg_decompress_struct& info, const DecodeTarget& target,
                  const InvertedCmykConverter& cmyk_converter);

}  // namespace semscene
