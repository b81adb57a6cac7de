#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/image/formats.h"

namespace semscene {

// Takes fields from the front of some bytes. Going past their end throws CutShort(format).
class ByteReader {
 public:
  ByteReader(std::string_view bytes, std::string_view format) : rest_(bytes), format_(format) {}

  std::string_view rest() const { return rest_; }

  std::string_view Take(uint64_t count) {
    if (count > rest_.size()) throw CutShort(format_);
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  uint8_t Byte() { return Take(1).front(); }

  // An unsigned number of `width` bytes.
  uint64_t BigEndian(int width) {
    uint64_t value = 0;
    for (const uint8_t byte : Take(width)) value = value << 8 | byte;
    return value;
  }

  uint32_t LittleEndian(int width) {
    uint32_t value = 0;
    for (int i = 0; i < width; ++i) value |= uint32_t{Byte()} << (8 * i);
    return value;
  }

 private:
  std::string_view rest_;
  std::string_view format_;
};

inline const uint8_t* Unsigned(std::string_view bytes) {
  return reinterpret_cast<const uint8_t*>(bytes.data());
}

// Sample `x` of a row of 1, 2, 4 or 8 bits a sample, packed from the top bit down.
inline int PackedSample(const uint8_t* row, int x, int bits) {
  return row[x * bits / 8] >> (8 - bits - x * bits % 8) & ((1 << bits) - 1);
}

}  // namespace semscene
