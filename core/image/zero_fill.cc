#include "core/image/zero_fill.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace semscene {

size_t CountTrailingZeros(std::string_view bytes) {
  return bytes.size() - (bytes.find_last_not_of('\0') + 1);
}

size_t FindLongZeroRun(std::string_view bytes) {
  constexpr size_t kMinRunLength = 256;
  for (size_t offset = 0; offset + sizeof(uint64_t) <= bytes.size(); offset += kMinRunLength / 2) {
    uint64_t word = 0;
    std::memcpy(&word, &bytes[offset], sizeof word);
    if (word != 0) continue;
    const size_t start = offset - CountTrailingZeros(bytes.substr(0, offset));
    const std::string_view run = bytes.substr(start, kMinRunLength);
    if (CountTrailingZeros(run) == kMinRunLength) return start;
  }
  return std::string_view::npos;
}

bool IsZeroFilledRaster(std::string_view rows, size_t stride) {
  const size_t zero_count = CountTrailingZeros(rows);
  const size_t start = rows.size() - zero_count;
  if (zero_count < 4 * stride || start < stride) return false;
  const size_t missing_count = stride - start % stride;
  if (missing_count < 48 || missing_count + 48 > stride) return false;
  // The rest of the previous row, and the start of this one.
  const auto is_mostly_nonzero = [](std::string_view bytes) {
    return static_cast<size_t>(std::ranges::count(bytes, '\0')) * 3 <= bytes.size();
  };
  const std::string_view last_bytes = rows.substr(start - stride, stride);
  return missing_count * 20 >= stride && is_mostly_nonzero(last_bytes.substr(0, missing_count)) &&
         is_mostly_nonzero(last_bytes.substr(missing_count));
}

}  // namespace semscene
