#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/image/image.h"

namespace semscene {

using Colour = std::array<uint8_t, 3>;

struct Box {
  float left = 0;
  float top = 0;
  float width = 0;
  float height = 0;
};

struct TextStyle {
  float size = 14;
  Colour colour{};
  bool bold = false;
};

// Draws smooth shapes and text on an image. Lengths are in points, of kScale pixels each. What
// falls outside is cut off.
class Canvas {
 public:
  static constexpr int kScale = 2;

  Canvas(Size points, Colour background);

  void Fill(const Box& box, float corner_radius, Colour colour, float opacity = 1);

  // One pixel of `image` to each of the canvas's.
  void Paste(const Image& image, float left, float top, float corner_radius);

  // One line of UTF-8, centred vertically on `middle`.
  void Write(std::string_view text, float left, float middle, const TextStyle& style);

  // All that lies above `bottom`.
  Image Finish(float bottom) &&;

 private:
  void Blend(int x, int y, const uint8_t* colour, float opacity);

  Image image_;
};

float TextWidth(std::string_view text, const TextStyle& style);

// Any text as one line of UTF-8, cut short with an ellipsis if it is wider than `width`.
std::string Shortened(std::string_view text, float width, const TextStyle& style);

}  // namespace semscene
