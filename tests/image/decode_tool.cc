// usage: semscene-decode PHOTO SIDE
//
// Prints a line of numbers, and then the decoded pixels. The numbers are the photo's width and
// height, those of the pixels, DecodeMemoryBytes(), how far the decode raised the peak of resident
// memory, the content's left, top, right and bottom, the tile count, and whether it is blank.

#include <fmt/core.h>

#include <cstdio>
#include <fstream>
#include <string>

#include "base/file.h"
#include "core/image/decode.h"

namespace {

size_t StatusBytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != field;) {
  }
  size_t kilobytes = 0;
  status >> kilobytes;
  return kilobytes << 10;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: semscene-decode PHOTO SIDE");
  const std::string bytes = semscene::ReadFile(argv[1]);
  const int side = std::stoi(argv[2]);
  const size_t before = StatusBytes("VmHWM:");
  const size_t bound = semscene::DecodeMemoryBytes(bytes, side);
  const semscene::DecodedImage decoded = semscene::DecodeImageContent(bytes, side);
  const semscene::Image& image = decoded.image;
  const semscene::Size size = decoded.full_size;
  const semscene::Rect rect = decoded.region.ToPixels(size);
  fmt::print("{} {} {} {} {} {} {} {} {} {} {} {:d}\n", size.width, size.height, image.size.width,
             image.size.height, bound, StatusBytes("VmHWM:") - before, rect.left, rect.top,
             rect.right(), rect.bottom(), decoded.tile_count, decoded.is_blank);
  std::fwrite(image.pixels.data(), 1, image.pixels.size(), stdout);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
