// The codecs inside HEIC and AVIF. Both decode on the calling thread.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "core/image/color_profile.h"
#include "core/image/heif/container.h"
#include "core/image/image.h"

namespace semscene {

// What the coded data itself claims, and so what its decoder will allocate for.
struct CodedFormat {
  Size size;
  int bits = 8;
  int chroma = 1;  // 0 for grey, then 4:2:0, 4:2:2 and 4:4:4.
  int frames = 1;
};

// How to read a picture's samples, in the code points of ITU-T H.273.
struct CodedColours {
  int matrix = 6;
  bool full_range = true;
  Cicp cicp;
};

// Samples of more than 8 bits take two bytes.
struct YuvPicture {
  CodedFormat format;
  CodedColours colours;
  std::array<const uint8_t*, 3> planes{};
  std::array<ptrdiff_t, 3> strides{};
};

struct HeifCodec {
  CodedFormat (*probe)(const HeifItem& item);
  // Decodes an item that has been probed. `smooth` runs the filters that hide the blocks' edges.
  void (*decode)(const HeifItem& item, bool smooth,
                 const std::function<void(const YuvPicture&)>& use);
};

extern const HeifCodec kHevcCodec;
extern const HeifCodec kAv1Codec;

}  // namespace semscene
