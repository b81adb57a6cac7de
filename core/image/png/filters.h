#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace semscene {

// Undoes the filters of a PNG's rows, one after another.
class PngUnfilter {
 public:
  PngUnfilter(size_t row_bytes, size_t pixel_bytes);

  // Where the next row goes as it is stored: the filter's number, then its bytes.
  std::span<uint8_t> input() { return row_; }

  // That row, unfiltered. Valid until the next call.
  const uint8_t* Next();

 private:
  size_t pixel_bytes_;
  std::vector<uint8_t> row_;
  std::vector<uint8_t> above_;
};

}  // namespace semscene
