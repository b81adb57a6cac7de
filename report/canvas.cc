#include "report/canvas.h"

#include <stb/stb_truetype.h>
#include <utf8.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "base/text.h"
#include "report/assets.h"

namespace semscene {
namespace {

// Of the font's size: half the height of its capitals.
constexpr float kMiddleToBaseline = 0.36F;

stbtt_fontinfo OpenFont(std::string_view asset) {
  stbtt_fontinfo font{};
  stbtt_InitFont(&font, reinterpret_cast<const uint8_t*>(Asset(asset).data()), 0);
  return font;
}

const stbtt_fontinfo* FontOf(const TextStyle& style) {
  static const stbtt_fontinfo regular = OpenFont("Inter-Regular.otf");
  static const stbtt_fontinfo bold = OpenFont("Inter-SemiBold.otf");
  return style.bold ? &bold : &regular;
}

std::u32string CodePoints(std::string_view text) { return utf8::utf8to32(text); }

float Advance(char32_t code, const TextStyle& style) {
  int units = 0;
  stbtt_GetCodepointHMetrics(FontOf(style), code, &units, nullptr);
  return units * stbtt_ScaleForMappingEmToPixels(FontOf(style), style.size);
}

// Calls paint(x, y, coverage) for each pixel of a box with round corners, all given in pixels.
void ForEachCovered(const Box& box, float radius, const auto& paint) {
  radius = std::min({radius, box.width / 2, box.height / 2});
  const auto past_straight = [&](int pixel, float start, float length) {
    return std::max(0.0F, std::abs(pixel + 0.5F - start - length / 2) - length / 2 + radius);
  };
  for (int y = std::floor(box.top); y < box.top + box.height; ++y) {
    const float down = past_straight(y, box.top, box.height);
    for (int x = std::floor(box.left); x < box.left + box.width; ++x) {
      const float across = past_straight(x, box.left, box.width);
      paint(x, y, std::clamp(radius + 0.5F - std::sqrt(across * across + down * down), 0.0F, 1.0F));
    }
  }
}

}  // namespace

Canvas::Canvas(Size points, Colour background)
    : image_{{points.width * kScale, points.height * kScale}} {
  image_.pixels.resize(image_.size.area() * 3);
  for (size_t i = 0; i < image_.pixels.size(); ++i) image_.pixels[i] = background[i % 3];
}

void Canvas::Blend(int x, int y, const uint8_t* colour, float opacity) {
  if (x < 0 || y < 0 || x >= image_.size.width || y >= image_.size.height) return;
  uint8_t* pixel = &image_.pixels[3 * (y * image_.size.width + x)];
  for (int c = 0; c < 3; ++c) pixel[c] += static_cast<int>(opacity * (colour[c] - pixel[c]));
}

void Canvas::Fill(const Box& box, float corner_radius, Colour colour, float opacity) {
  ForEachCovered({box.left * kScale, box.top * kScale, box.width * kScale, box.height * kScale},
                 corner_radius * kScale, [&](int x, int y, float coverage) {
                   Blend(x, y, colour.data(), coverage * opacity);
                 });
}

void Canvas::Paste(const Image& image, float left, float top, float corner_radius) {
  const int first_x = left * kScale;
  const int first_y = top * kScale;
  const auto [width, height] = image.size;
  ForEachCovered({0, 0, static_cast<float>(width), static_cast<float>(height)},
                 corner_radius * kScale, [&](int x, int y, float coverage) {
                   Blend(first_x + x, first_y + y, &image.pixels[3 * (y * image.size.width + x)],
                         coverage);
                 });
}

void Canvas::Write(std::string_view text, float left, float middle, const TextStyle& style) {
  const stbtt_fontinfo* font = FontOf(style);
  const float scale = stbtt_ScaleForMappingEmToPixels(font, style.size * kScale);
  const int baseline = std::lround((middle + kMiddleToBaseline * style.size) * kScale);
  for (const char32_t code : CodePoints(text)) {
    const int pen = std::floor(left * kScale);
    Size size;
    int right_of_pen = 0;
    int below_baseline = 0;
    uint8_t* coverage =
        stbtt_GetCodepointBitmapSubpixel(font, scale, scale, left * kScale - pen, 0, code,
                                         &size.width, &size.height, &right_of_pen, &below_baseline);
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        Blend(pen + right_of_pen + x, baseline + below_baseline + y, style.colour.data(),
              coverage[y * size.width + x] / 255.0F);
      }
    }
    stbtt_FreeBitmap(coverage, nullptr);
    left += Advance(code, style);
  }
}

Image Canvas::Finish(float bottom) && {
  image_.size.height = std::min<int>(image_.size.height, bottom * kScale);
  image_.pixels.resize(image_.size.area() * 3);
  return std::move(image_);
}

float TextWidth(std::string_view text, const TextStyle& style) {
  float width = 0;
  for (const char32_t code : CodePoints(text)) width += Advance(code, style);
  return width;
}

std::string Shortened(std::string_view text, float width, const TextStyle& style) {
  std::string line = Printable(text);
  if (TextWidth(line, style) <= width) return line;
  std::u32string kept;
  width -= Advance(U'…', style);
  for (const char32_t code : CodePoints(line)) {
    width -= Advance(code, style);
    if (width < 0) break;
    kept += code;
  }
  return utf8::utf32to8(kept) + "…";
}

}  // namespace semscene
