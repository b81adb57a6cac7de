#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/image/decode_target.h"

namespace semscene {

// Averages an image down to a DecodeTarget as a decoder delivers it, so that the full-size image is
// never held. Each pixel must be added once; any order will do, and row by row is fastest.
class Shrinker {
 public:
  // `channels` is 3 for RGB, or 4 for RGBA, which is laid over white.
  Shrinker(Size source, const DecodeTarget& target, int channels = 3);

  // The most that this or a HighDepthDownsampler, and rotating the result, take for any region and
  // any size up to `min_size`.
  static size_t MemoryBytes(Size source, Size min_size);

  // Adds `pixels` to row `y`, at columns first, first + step, and so on.
  void AddRow(int y, std::span<const uint8_t> pixels, int first = 0, int step = 1);

  Image Finish() &&;

 private:
  std::span<const uint8_t> Opaque(std::span<const uint8_t> rgba);
  void Flush();

  Rect crop_;
  int channels_;
  Image image_;
  std::vector<uint8_t> opaque_;
  std::vector<int> column_starts_;  // The first source column of each of ours, then the width.
  std::vector<uint32_t> sums_;      // Like the pixels; empty when the size does not change.

  // Source rows that share a row of ours are first summed at full width, which vectorises.
  std::vector<uint16_t> pending_;
  struct {
    int row = 0;
    int count = 0;
    int first = 0;
    int end = 0;
  } batch_;
};

// Passes a whole RGB or RGBA image through a Shrinker.
Image DownsamplePixels(std::span<const uint8_t> pixels, Size size, const DecodeTarget& target);

}  // namespace semscene
