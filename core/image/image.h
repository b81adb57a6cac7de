#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace semscene {

struct Size {
  int width = 0;
  int height = 0;

  size_t area() const { return static_cast<size_t>(width) * height; }
  bool operator==(const Size&) const = default;
};

struct Rect {
  int left = 0;
  int top = 0;
  Size size;

  int right() const { return left + size.width; }
  int bottom() const { return top + size.height; }
  bool operator==(const Rect&) const = default;
};

// A part of an image, in fractions of its width and height, so that it holds at any scale.
struct Region {
  double left = 0;
  double top = 0;
  double right = 1;
  double bottom = 1;

  // The nearest pixels of an image of `size`; at least one.
  Rect ToPixels(Size size) const;
  // The part `rect` of an image of `size` that shows this region.
  Region GetSubregion(const Rect& rect, Size size) const;
  bool operator==(const Region&) const = default;
};

// 8-bit RGB, row by row from the top left, with no padding.
struct Image {
  Size size;
  std::vector<uint8_t> pixels;
};

// Stretches `image` to `size` by linear interpolation. Row y is written at out[y * stride].
void ResizeInto(const Image& image, Size size, std::span<uint8_t> out, size_t stride);

Image Resize(const Image& image, Size size);

Image CropImage(const Image& image, const Rect& rect);

}  // namespace semscene
