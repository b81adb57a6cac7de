#include "core/image/jpeg/huffman.h"

#include <algorithm>
#include <bit>

#include "core/image/formats.h"

namespace semscene {

HuffmanTable::HuffmanTable(const JHUFF_TBL* table) : table_(table) {
  if (table == nullptr) throw Undecodable("JPEG", "a Huffman table is missing");
  uint32_t code = 0;
  int index = 0;  // libjpeg has checked that the counts add up to 256 at most.
  for (int length = 1; length <= 16; ++length, code *= 2) {
    code_offsets_[length] = index - static_cast<int>(code);
    code_ends_[length] = code + table->bits[length];
    if (code_ends_[length] > 1U << length) throw Undecodable("JPEG", "a Huffman table is invalid");
    for (; code < code_ends_[length]; ++code, ++index) {
      if (const int spare = kIndexBits - length; spare >= 0) {
        std::fill_n(&symbols_[code << spare], 1 << spare,
                    MakeSymbol(length, table->huffval[index]));
      }
    }
  }
}

HuffmanTable::Symbol HuffmanTable::MakeSymbol(int code_bits, uint8_t run_and_size) {
  const int run = run_and_size >> 4;
  const int size = run_and_size & 15;
  return {.bits = static_cast<uint8_t>(code_bits + size),
          .advance = static_cast<uint8_t>(size == 0 && run != 15 ? kEndOfBlock : run + 1),
          .value_mask = static_cast<uint16_t>((1 << size) - 1)};
}

HuffmanTable::Symbol HuffmanTable::LongSymbol(uint32_t next_16_bits) const {
  for (int length = kIndexBits + 1; length <= 16; ++length) {
    if (const uint32_t code = next_16_bits >> (16 - length); code < code_ends_[length]) {
      return MakeSymbol(length, table_->huffval[static_cast<int>(code) + code_offsets_[length]]);
    }
  }
  throw Undecodable("JPEG", "its data has an unknown Huffman code");
}

AcSkipper::AcSkipper(const JHUFF_TBL* table) : table_(table) {
  for (uint32_t index = 0; index < strides_.size(); ++index) {
    Stride& stride = strides_[index];
    // A symbol advances by 16 at most, so a stride stays within a block's length.
    while (stride.bits < kIndexBits && stride.advance + 16 < DCTSIZE2) {
      const uint32_t rest = (index << stride.bits) % strides_.size();
      const auto symbol = table_.symbols_[rest >> (kIndexBits - HuffmanTable::kIndexBits)];
      const int code_bits = symbol.bits - std::bit_width(symbol.value_mask);
      if (symbol.bits == 0 || stride.bits + code_bits > kIndexBits) break;
      stride.bits += symbol.bits;
      stride.advance += symbol.advance;
    }
    // Overshooting sends a long code to the table.
    if (stride.bits == 0) stride.advance = DCTSIZE2 - 1;
  }
}

}  // namespace semscene
