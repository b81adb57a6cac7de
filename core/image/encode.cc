#include "core/image/encode.h"

#include <spng.h>

#include <cstdlib>
#include <memory>

#include "base/error.h"
#include "core/image/jpeg/libjpeg.h"

namespace semscene {

std::string EncodeJpeg(const Image& image, int quality) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct info{.err = jpeg_std_error(&errors)};
  errors.error_exit = [](j_common_ptr) { throw Error(ErrorCode::kInternal, "cannot make a JPEG"); };
  jpeg_create_compress(&info);
  const std::unique_ptr<jpeg_compress_struct, decltype(&jpeg_destroy_compress)> destroy(
      &info, jpeg_destroy_compress);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&info, &bytes, &size);
  info.image_width = image.size.width;
  info.image_height = image.size.height;
  info.input_components = 3;
  info.in_color_space = JCS_RGB;
  jpeg_set_defaults(&info);
  jpeg_set_quality(&info, quality, TRUE);
  jpeg_start_compress(&info, TRUE);
  while (info.next_scanline < info.image_height) {
    auto* row =
        const_cast<uint8_t*>(&image.pixels[size_t{3} * image.size.width * info.next_scanline]);
    jpeg_write_scanlines(&info, &row, 1);
  }
  jpeg_finish_compress(&info);
  const std::unique_ptr<unsigned char, decltype(&std::free)> owned(bytes, std::free);
  return {bytes, bytes + size};
}

std::string EncodePng(const Image& image) {
  const std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> context(spng_ctx_new(SPNG_CTX_ENCODER),
                                                                    spng_ctx_free);
  spng_ihdr header{.width = static_cast<uint32_t>(image.size.width),
                   .height = static_cast<uint32_t>(image.size.height),
                   .bit_depth = 8,
                   .color_type = SPNG_COLOR_TYPE_TRUECOLOR};
  spng_set_option(context.get(), SPNG_ENCODE_TO_BUFFER, 1);
  spng_set_ihdr(context.get(), &header);
  std::string software = "semscene";
  spng_text text{
      .keyword = "Software", .type = SPNG_TEXT, .length = software.size(), .text = software.data()};
  spng_set_text(context.get(), &text, 1);
  int status = spng_encode_image(context.get(), image.pixels.data(), image.pixels.size(),
                                 SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE);
  size_t size = 0;
  const std::unique_ptr<char, decltype(&std::free)> bytes(
      status == 0 ? static_cast<char*>(spng_get_png_buffer(context.get(), &size, &status))
                  : nullptr,
      std::free);
  if (!bytes) throw Error(ErrorCode::kInternal, "cannot make a PNG: {}", spng_strerror(status));
  return {bytes.get(), size};
}

}  // namespace semscene
