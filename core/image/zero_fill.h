// An interrupted download or copy into a preallocated file leaves zero bytes where the rest of the
// data should be. Many formats would decode those as pixels.
#pragma once

#include <cstddef>
#include <string_view>

namespace semscene {

size_t CountTrailingZeros(std::string_view bytes);

// The offset of the first run of at least 256 zero bytes, or npos. Reads one word in sixteen.
size_t FindLongZeroRun(std::string_view bytes);

// Whether uncompressed rows of `stride` bytes turn to zeros in the middle of a row that continues
// a nonzero one. A black bar starts with a row, and a silhouette does not end so abruptly.
bool IsZeroFilledRaster(std::string_view rows, size_t stride);

}  // namespace semscene
