#pragma once

#include <array>
#include <memory>

#include "core/image/jpeg/huffman.h"
#include "core/image/jpeg/libjpeg.h"
#include "core/image/jpeg/scan_data.h"

namespace semscene {

// Stands in for libjpeg's Huffman decoder in a sequential file of one scan, and gives the same
// coefficients. Make it after jpeg_start_decompress().
class McuReader {
 public:
  explicit McuReader(const jpeg_decompress_struct& info);

  // Fills the next MCU's blocks, which libjpeg has zeroed.
  void Read(JBLOCKROW* blocks);

 private:
  const jpeg_decompress_struct* info_;
  ScanData data_;
  std::array<std::unique_ptr<HuffmanTable>, NUM_HUFF_TBLS> dc_tables_;
  std::array<std::unique_ptr<HuffmanTable>, NUM_HUFF_TBLS> ac_tables_;
  std::array<JCOEF, MAX_COMPS_IN_SCAN> last_dc_{};
};

}  // namespace semscene
