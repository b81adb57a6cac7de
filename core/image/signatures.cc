// Identifies a file by its first bytes.

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "base/text.h"
#include "core/image/byte_reader.h"
#include "core/image/formats.h"

namespace semscene {
namespace {

using std::operator""sv;

constexpr auto kRawSignatures = std::to_array<std::string_view>(
    {"FUJIFILMCCD-RAW", "IIRO", "IIRS", "MMOR", "IIU\0"sv, "\0MRM"sv, "II\x1a\0\0\0HEAPCCDR"sv});

// Files that are found under an image's name, or are images in a format without a decoder.
constexpr auto kOtherSignatures = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"version https://git-lfs", "a Git LFS pointer (run `git lfs pull`)"},
    {"/annex/objects/", "a git-annex pointer (run `git annex get`)"},
    {"XSym\n", "a symbolic link stored as a file"},
    {"IntxLNK", "a symbolic link stored as a file"},
    {"book\0\0\0\0mark"sv, "a macOS alias"},
    {"L\0\0\0\x01\x14\x02"sv, "a Windows shortcut"},
    {"\0\x05\x16\x07"sv, "AppleDouble metadata"},
    {"bplist", "a property list, such as an iCloud placeholder"},
    {"%PDF", "a PDF document"},
    {"%!PS", "a PostScript document"},
    {"PK\x03\x04", "a ZIP archive"},
    {"\x1f\x8b", "a gzip archive"},
    {"\x1a\x45\xdf\xa3", "a Matroska or WebM video"},
    {"RIFF", "an AVI video or other RIFF file"},
    {"\0\0\0\x0cjP  "sv, "a JPEG 2000 image"},
    {"\xff\x4f\xff\x51", "a JPEG 2000 image"},
    {"II\xbc", "a JPEG XR image"},
    {"8BPS", "a Photoshop document"},
    {"gimp xcf", "a GIMP document"},
    {"v/1\x01", "an OpenEXR image"},
    {"#?RADIANCE", "a Radiance HDR image"},
    {"qoif", "a QOI image"},
    {"DDS ", "a DirectDraw texture"},
    {"FOVb", "a Sigma X3F raw file"},
    {"\0\0\x01\0"sv, "a Windows icon"},
    {"\x93NUMPY", "a NumPy array"},
    {"data:image/", "a data URL (decode its base64)"},
    {"/9j/", "a JPEG in base64 (decode it)"},
    {"iVBORw0K", "a PNG in base64 (decode it)"},
});

// The "ftyp" box of an ISO base media file, which lists its brands; empty for other files.
std::string_view GetBrands(std::string_view bytes) {
  if (bytes.size() < 12 || bytes.substr(4, 4) != "ftyp") return {};
  return bytes.substr(0, Unsigned(bytes)[3]);
}

// Empty if the content is not recognized.
std::string_view DescribeContent(std::string_view bytes) {
  if (!GetBrands(bytes).empty()) return "an MP4 or QuickTime video";
  for (const auto& [signature, description] : kOtherSignatures) {
    if (bytes.starts_with(signature)) return description;
  }
  const std::string start = AsciiLowerCase(bytes.substr(0, 512));
  if (start.find_first_not_of('\0') == std::string::npos) {
    return "filled with zero bytes, as after an interrupted download";
  }
  const auto is_binary = [](uint8_t byte) { return byte < ' ' && (byte < '\t' || byte > '\r'); };
  if (std::ranges::any_of(start, is_binary)) return {};
  if (start.contains("<html") || start.contains("<!doctype html")) return "an HTML page";
  if (start.contains("<svg")) return "an SVG drawing";
  if (start.contains("<?xml")) return "XML text";
  return start.starts_with('{') ? "JSON text" : "text";
}

}  // namespace

std::unique_ptr<Decoder> CreateDecoder(std::string_view bytes) {
  const auto starts = [&](auto... signatures) { return (bytes.starts_with(signatures) || ...); };
  const auto has_brand = [&](auto... names) { return (GetBrands(bytes).contains(names) || ...); };
  if (bytes.empty()) throw InvalidInput("the file is empty");
  if (starts("\xff\xd8")) return OpenJpeg(bytes);
  if (starts(kPngSignature)) return OpenPng(bytes);
  if (starts("RIFF") && bytes.substr(0, 12).ends_with("WEBP")) return OpenWebp(bytes);
  if (starts("II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv)) return OpenTiff(bytes);
  if (has_brand("mif1", "heic", "heix", "avif")) return OpenHeif(bytes);
  if (starts("\xff\x0a", "\0\0\0\x0cJXL "sv)) return OpenJxl(bytes);
  if (starts("GIF87a", "GIF89a")) return OpenGif(bytes);
  // These two signatures are so short that text can start with them.
  if (starts("BM") && bytes.substr(0, 18).ends_with("\0\0\0"sv)) return OpenBmp(bytes);
  if (starts("P2", "P3", "P5", "P6") && bytes.size() > 2 && bytes[2] <= ' ') return OpenPnm(bytes);
  if (has_brand("crx ") || std::ranges::any_of(kRawSignatures, starts)) {
    if (std::unique_ptr<Decoder> decoder = OpenRaw(bytes)) return decoder;
    throw MakeUnreadableRawError();
  }

  constexpr std::string_view kMessage =
      "not a JPEG, PNG, WebP, TIFF, HEIC, AVIF, JPEG XL, GIF, BMP or PPM image";
  const std::string_view description = DescribeContent(bytes);
  if (description.empty()) throw InvalidInput("{}", kMessage);
  throw InvalidInput("the file is {}, {}", description, kMessage);
}

}  // namespace semscene
