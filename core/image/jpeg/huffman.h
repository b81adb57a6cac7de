// Huffman decoding of JPEG blocks (ITU-T T.81, F.2.2). libjpeg's own decoder branches on every
// coefficient; these loops branch unpredictably only at the end of a block.
#pragma once

#include <array>
#include <cstdint>

#include "core/image/jpeg/libjpeg.h"
#include "core/image/jpeg/scan_data.h"

namespace semscene {

class HuffmanTable {
 public:
  // Throws if `table` is null or is no prefix code. It must outlive this.
  explicit HuffmanTable(const JHUFF_TBL* table);

  // The difference between a block's DC coefficient and the one before.
  int ReadDc(ScanBits& bits) const { return ReadValue(bits, Next(bits)); }

  // Writes a block's AC coefficients over the zeros in `block`.
  void ReadAc(ScanBits& bits, JCOEF* block) const {
    for (int k = 0; k < DCTSIZE2 - 1;) {
      const Symbol symbol = Next(bits);
      const int value = ReadValue(bits, symbol);
      if (symbol.advance == kEndOfBlock) break;
      k += symbol.advance;
      block[jpeg_natural_order[k]] = value;  // That table has spare entries for a run too long.
    }
  }

 private:
  friend class AcSkipper;

  static constexpr int kIndexBits = 11;
  static constexpr int kEndOfBlock = 128;

  struct alignas(4) Symbol {
    uint8_t bits = 0;     // Of its code and its value together. 0 if the index is too short to say.
    uint8_t advance = 0;  // In coefficients, or kEndOfBlock.
    uint16_t value_mask = 0;
  };

  static Symbol MakeSymbol(int code_bits, uint8_t run_and_size);

  Symbol Next(const ScanBits& bits) const {
    const Symbol symbol = symbols_[bits.Peek(kIndexBits)];
    if (symbol.bits == 0) [[unlikely]] {
      return LongSymbol(bits.Peek(16));
    }
    return symbol;
  }

  Symbol LongSymbol(uint32_t next_16_bits) const;

  static int ReadValue(ScanBits& bits, Symbol symbol) {
    const int mask = symbol.value_mask;
    const int value = bits.Take(symbol.bits) & mask;
    // The lower half of the range stands for the negative values.
    return value - (mask & ((2 * value - mask) >> 31));
  }

  const JHUFF_TBL* table_;
  std::array<Symbol, 1 << kIndexBits> symbols_;
  // For the codes of each length: one past the last, and what to add to one to find its symbol.
  std::array<uint32_t, 17> code_ends_{};
  std::array<int, 17> code_offsets_{};
};

// Passes over a block's AC coefficients, several to a lookup.
class AcSkipper {
 public:
  explicit AcSkipper(const JHUFF_TBL* table);

  void Skip(ScanBits& bits) const {
    for (unsigned k = 0; k < DCTSIZE2 - 1;) {
      Stride stride = strides_[bits.Peek(kIndexBits)];
      // A block that fills its last coefficient has no end code, so a stride may overshoot it.
      if ((k + stride.advance) % HuffmanTable::kEndOfBlock >= DCTSIZE2 - 1) [[unlikely]] {
        const HuffmanTable::Symbol symbol = table_.Next(bits);
        stride = {symbol.bits, symbol.advance};
      }
      bits.Take(stride.bits);
      k += stride.advance;
    }
  }

 private:
  static constexpr int kIndexBits = 12;

  // The sums over all the symbols whose codes lie within an index.
  struct alignas(2) Stride {
    uint8_t bits = 0;
    uint8_t advance = 0;
  };

  HuffmanTable table_;
  std::array<Stride, 1 << kIndexBits> strides_;
};

}  // namespace semscene
