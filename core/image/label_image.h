#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/image/image.h"

namespace semscene {

// A mask keeps at most so many cells a side.
inline constexpr int kMaxMaskSide = 1024;

// The grid of cells for a mask of this many pixels.
Size MaskGrid(Size pixels);

// One kind of pixel, in each of the ways that it may stand for a label.
struct LabelValue {
  int index = -1;  // In the palette, if there is one.
  int grey = -1;   // As stored, if it is grey. In a palette, only if all of that is grey.
  int rgb = 0;     // 0xRRGGBB.
  bool transparent = false;
};

// An upright PNG whose pixels stand for labels, sampled at the middles of a MaskGrid().
struct LabelImage {
  Size full_size;
  Size size;
  std::vector<LabelValue> values;  // Those that occur, at most 256.
  std::vector<uint8_t> cells;      // Places in `values`, row by row.
};

// Takes 3 MB at most, whatever the bytes. Throws as DecodeImage() does, or if there are more than
// 256 kinds of pixel.
LabelImage DecodeLabelImage(std::string_view bytes);

}  // namespace semscene
