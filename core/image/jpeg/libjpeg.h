// libjpeg's headers, in the order that they need.
#pragma once

// clang-format off
#include <cstdio>
#include <jpeglib.h>
#include <jerror.h>
// The interfaces between its modules, which it offers to programs that replace one.
extern "C" {
#include <jpegint.h>
}
// clang-format on

#include <string_view>

namespace semscene {

// The part of the file that libjpeg has yet to read.
inline std::string_view UnreadBytes(const jpeg_decompress_struct& info) {
  return {reinterpret_cast<const char*>(info.src->next_input_byte), info.src->bytes_in_buffer};
}

inline void SkipBytes(jpeg_decompress_struct& info, size_t count) {
  info.src->next_input_byte += count;
  info.src->bytes_in_buffer -= count;
}

}  // namespace semscene
