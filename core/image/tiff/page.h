// The two ways to read the pixels of a TIFF page.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/image/color_profile.h"
#include "core/image/decode_target.h"
#include "core/image/tiff/tiff_file.h"

namespace semscene {

// How a page is divided into strips or tiles, which are called blocks here.
struct TiffLayout {
  Size size;
  bool is_tiled = false;
  bool is_planar = false;
  // Whether a large strip is read a row at a time.
  bool by_row = false;
  // The rows of a block; 1 if `by_row`.
  int band_rows = 1;
  // Decoded; of one row if `by_row`.
  uint64_t block_bytes = 0;
};

// Reads the current page of a TiffFile, which must outlive it.
class TiffPageReader {
 public:
  TiffPageReader() = default;
  TiffPageReader(const TiffPageReader&) = delete;
  TiffPageReader& operator=(const TiffPageReader&) = delete;
  virtual ~TiffPageReader() = default;

  // The decoded blocks and bands that Decode() holds.
  virtual size_t GetBufferBytes() const = 0;

  virtual Image Decode(const DecodeTarget& target, const ColorEncoding& encoding) = 0;
};

// Through libtiff's conversion to 8-bit RGBA.
std::unique_ptr<TiffPageReader> CreateTiffRgbaReader(TiffFile& file, const TiffLayout& layout);

// From the samples, for what that conversion rejects or misreads: more than 8 bits, extra samples
// other than RGB's alpha, and CMYK with a profile. Null for any other page.
std::unique_ptr<TiffPageReader> CreateTiffSampleReader(TiffFile& file, const TiffLayout& layout);

}  // namespace semscene
