#include "core/image/png/png_metadata.h"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <charconv>
#include <memory>
#include <optional>
#include <string>

#include "core/image/byte_reader.h"
#include "core/image/metadata.h"

namespace semscene {
namespace {

constexpr size_t kMaxPngTextBytes = size_t{256} << 10;

// Inflates at most `max_size` bytes. Invalid data gives what came before the error.
std::string InflatePrefix(std::string_view data, size_t max_size) {
  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = ISAL_ZLIB;
  state->next_in = const_cast<uint8_t*>(Unsigned(data));
  state->avail_in = data.size();
  std::string inflated;
  inflated.resize_and_overwrite(max_size, [&](char* buffer, size_t) {
    state->next_out = reinterpret_cast<uint8_t*>(buffer);
    state->avail_out = max_size;
    isal_inflate(state.get());
    return max_size - state->avail_out;
  });
  return inflated;
}

// What follows the first `terminator`; empty if there is none.
std::string_view SkipField(std::string_view data, char terminator = '\0') {
  const size_t end = data.find(terminator);
  return end == std::string_view::npos ? std::string_view() : data.substr(end + 1);
}

// Only the chunk with this keyword is inflated.
std::string ReadPngText(const PngReader& reader, std::string_view keyword) {
  for (const std::string_view type : {"tEXt", "zTXt", "iTXt"}) {
    for (const std::string_view chunk : reader.FindChunks(type)) {
      if (chunk.substr(0, chunk.find('\0')) != keyword) continue;
      std::string_view text = SkipField(chunk);
      if (text.size() < 2) continue;
      const bool is_compressed = type == "zTXt" || (type == "iTXt" && text[0] != 0);
      if (type == "zTXt") text.remove_prefix(1);
      if (type == "iTXt") text = SkipField(SkipField(text.substr(2)));
      return is_compressed ? InflatePrefix(text, kMaxPngTextBytes)
                           : std::string(text.substr(0, kMaxPngTextBytes));
    }
  }
  return {};
}

// ImageMagick and Exiv2 store metadata as an empty line, its name, its length, and lines of hex.
std::string ReadRawProfile(const PngReader& reader, std::string_view name) {
  const std::string text = ReadPngText(reader, fmt::format("Raw profile type {}", name));
  std::string hex(SkipField(SkipField(SkipField(text, '\n'), '\n'), '\n'));
  std::erase_if(hex, [](char digit) { return digit <= ' '; });
  std::string bytes(hex.size() / 2, '\0');
  for (size_t i = 0; i < bytes.size(); ++i) {
    std::from_chars(&hex[2 * i], &hex[2 * i] + 2, reinterpret_cast<uint8_t&>(bytes[i]), 16);
  }
  return bytes;
}

}  // namespace

int ReadPngOrientation(const PngReader& reader) {
  std::optional<int> orientation = ParseExif(reader.Chunk("eXIf")).orientation;
  for (const std::string_view name : {"exif", "APP1"}) {
    if (!orientation) orientation = ParseExif(ReadRawProfile(reader, name)).orientation;
  }
  if (orientation) return *orientation;
  const std::string xmp = ReadPngText(reader, "XML:com.adobe.xmp");
  return ParseXmpOrientation(xmp.empty() ? ReadRawProfile(reader, "xmp") : xmp);
}

ColorEncoding ReadPngColorEncoding(const PngReader& reader) {
  if (const std::string_view cicp = reader.Chunk("cICP"); cicp.size() == 4) {
    return {.cicp = {Unsigned(cicp)[0], Unsigned(cicp)[1]}};
  }
  if (const std::string_view profile = SkipField(reader.Chunk("iCCP")); !profile.empty()) {
    return {InflatePrefix(profile.substr(1), kMaxIccProfileBytes)};
  }
  const std::string_view chunk = reader.Chunk("gAMA");
  if (chunk.size() != 4 || !reader.Chunk("sRGB").empty()) return {};
  const double gamma = 100'000.0 / std::max<uint64_t>(1, ByteReader(chunk, "PNG").BigEndian(4));
  // Programs write a gamma near 2.2 to mean sRGB.
  return {.gamma = (gamma > 0.2 && gamma < 1.95) || (gamma > 2.45 && gamma < 5) ? gamma : 0};
}

}  // namespace semscene
