#pragma once

#include <cstddef>
#include <string_view>

#include "core/image/image.h"

namespace semscene {

struct DecodedImage {
  Image image;
  // The upright photo's size before it was reduced or cropped.
  Size full_size;
  // How the file stores it, 1 to 8 as in EXIF.
  int orientation = 1;
  // The part of the upright photo that `image` shows.
  Region region;
  // Above 1 for a panorama: `image` is to be encoded as this many tiles side by side.
  int tile_count = 1;
  // See IsBlankImage().
  bool is_blank = false;
};

// Decodes an image file, known by its contents, to upright sRGB; what is transparent becomes white.
// Of an animation it takes the first frame or, if that is blank, the first that has faded in.
//
// The photo is averaged down while it is decoded. Each dimension is reduced on its own, to less
// than twice `side` but not below it, so the shape may change. A panorama's width is reduced only
// to `side` for each tile.
//
// Throws an Error that names the cause if the file is not an image, is corrupt or truncated, or is
// past the limits in base/limits.h. Safe to call from many threads.
DecodedImage DecodeImage(std::string_view bytes, int side);

// As DecodeImage(), without any uniform borders. This is what is trained on and classified.
DecodedImage DecodeImageContent(std::string_view bytes, int side);

// An upper bound on the memory that either takes for any side up to `side`, from the header alone.
// It is at most kMaxDecodeBytes, and small for a file that will be refused. Never throws.
size_t DecodeMemoryBytes(std::string_view bytes, int side = 1024);

}  // namespace semscene
