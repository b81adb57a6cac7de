#pragma once

#include "core/image/color_profile.h"
#include "core/image/png/reader.h"

namespace semscene {

// From the eXIf chunk, or else from EXIF or XMP in a text chunk. 1 if there is none.
int ReadPngOrientation(const PngReader& reader);

// From the cICP, iCCP, sRGB and gAMA chunks.
ColorEncoding ReadPngColorEncoding(const PngReader& reader);

}  // namespace semscene
