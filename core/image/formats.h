// What the decoders of the single formats share. Others call DecodeImage().
#pragma once

#include <cstddef>
#include <cstdint>
#include <generator>
#include <memory>
#include <string_view>

#include "base/error.h"
#include "core/image/decode_target.h"

namespace semscene {

// Decodes one file, whose bytes must outlive it. Call ReadHeader() first, and at most one of
// Decode() and DecodeFrames(), once. Images are sRGB over white, in the stored orientation.
class Decoder {
 public:
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  // The stored size, checked by CheckedSize(). Allocates nothing in proportion to it.
  virtual Size ReadHeader() = 0;

  // The most that decoding takes for any size up to `min_size`, besides its Shrinker and a
  // few rows.
  virtual size_t MemoryBytes(Size /*min_size*/) { return 0; }

  // 1 to 8, as in EXIF.
  virtual int ReadOrientation() { return 1; }

  // The first frame.
  virtual Image Decode(const DecodeTarget& target) = 0;

  // Every frame of an animation, or page of a document; nothing for a still image.
  virtual std::generator<Image> DecodeFrames(DecodeTarget /*target*/) { co_return; }
};

// Chooses by the file's signature. Throws an error that says what the file is if there is none.
std::unique_ptr<Decoder> CreateDecoder(std::string_view bytes);

std::unique_ptr<Decoder> OpenBmp(std::string_view bytes);
std::unique_ptr<Decoder> OpenGif(std::string_view bytes);
std::unique_ptr<Decoder> OpenHeif(std::string_view bytes);
std::unique_ptr<Decoder> OpenJpeg(std::string_view bytes);
std::unique_ptr<Decoder> OpenJxl(std::string_view bytes);
std::unique_ptr<Decoder> OpenPng(std::string_view bytes);
std::unique_ptr<Decoder> OpenPnm(std::string_view bytes);
// Null if LibRaw does not recognize the file. `bitmap_preview`, unless null, is used if there is no
// JPEG preview.
std::unique_ptr<Decoder> OpenRaw(std::string_view bytes,
                                 std::unique_ptr<Decoder> bitmap_preview = nullptr);
std::unique_ptr<Decoder> OpenTiff(std::string_view bytes);
std::unique_ptr<Decoder> OpenWebp(std::string_view bytes);

// The size that a header claims. Throws if it is empty or past the limits.
Size CheckedSize(int64_t width, int64_t height);

inline Error CutShort(std::string_view format) {
  return InvalidInput("the {} ends early; the file was probably cut short", format);
}

inline Error Undecodable(std::string_view format, std::string_view cause) {
  return InvalidInput("the {} is damaged or of a kind that cannot be read ({})", format, cause);
}

inline Error MakeZeroFilledError(std::string_view format) {
  return InvalidInput(
      "the {} is truncated: zero bytes replace part of its data, as after an interrupted download",
      format);
}

inline Error MakeUnreadableRawError() {
  return InvalidInput(
      "the file is a camera raw file, such as a DNG, with no readable embedded preview; export it "
      "as JPEG or TIFF");
}

inline constexpr std::string_view kPngSignature = "\x89PNG\r\n\x1a\n";

}  // namespace semscene
