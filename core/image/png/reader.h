#pragma once

#include <cstdint>
#include <functional>
#include <generator>
#include <string_view>

#include "core/image/image.h"

namespace semscene {

// The pixels of row `y` at columns first, first + step, and so on: an interlaced file delivers a
// row in several passes. They are as the file stores them, with any 16-bit samples high byte first.
struct PngRow {
  int y = 0;
  int first = 0;
  int step = 1;
  int count = 0;
  const uint8_t* samples = nullptr;
};

// A frame of an animated PNG.
struct PngFrame {
  Rect rect;
  int dispose_op = 0;
  int blend_op = 0;
  std::string_view chunks;  // From its first data chunk on.
  std::string_view data_type;
};

// Reads a PNG (ISO/IEC 15948) row by row, for photos and masks alike. `bytes` must outlive it.
class PngReader {
 public:
  // Reads the header and checks the size against the limits.
  explicit PngReader(std::string_view bytes);

  Size size() const { return size_; }
  int bits() const { return bits_; }          // Of a sample.
  int channels() const { return channels_; }  // If even, the last is alpha.
  bool has_palette() const { return has_palette_; }

  // The data of the first chunk of this type, such as "PLTE". Empty if there is none.
  std::string_view Chunk(std::string_view type) const;

  std::generator<std::string_view> FindChunks(std::string_view type) const;
  // None for a still image.
  std::generator<PngFrame> FindFrames() const;

  void ReadRows(const std::function<void(const PngRow&)>& handle) const;
  void ReadRows(const PngFrame& frame, const std::function<void(const PngRow&)>& handle) const;

 private:
  std::string_view chunks_;
  Size size_;
  int bits_ = 0;
  int channels_ = 0;
  bool has_palette_ = false;
  bool interlaced_ = false;
};

}  // namespace semscene
