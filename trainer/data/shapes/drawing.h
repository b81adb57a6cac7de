// The shapes that an annotation tool saved for one photo, whatever the tool.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/description/concept_map.h"
#include "core/image/image.h"
#include "core/image/label_image.h"

namespace semscene {

// In pixels, from the top left corner of the top left pixel.
struct Point {
  double x = 0;
  double y = 0;
};

using Polygon = std::vector<Point>;

Polygon BoxPolygon(Point corner, Point opposite);
Polygon CirclePolygon(Point centre, double radius);

// Pixels that are off and on in turn, down each column from the left, starting with off.
struct Bitmap {
  Size size;
  std::vector<uint32_t> runs;
  Point corner;  // It is stretched over this box.
  Point opposite;
};

// The pixels of `mask` that are neither black nor transparent, with its corner at `corner`.
Bitmap BitmapOf(const LabelImage& mask, Point corner);

// The union of its parts.
struct Shape {
  std::string label;
  std::vector<Polygon> polygons;
  Bitmap bitmap;
};

struct Drawing {
  std::filesystem::path photo;  // As the tool named it. May be empty.
  Size size;                    // Of the image that was drawn on. Empty if the file does not say.
  bool stacked = false;         // Whether later shapes cover earlier ones; else small cover large.
  std::vector<Shape> shapes;
  int degenerate = 0;

  // Counts `shape` as degenerate instead, if it has no label or covers nothing. Set `size` first.
  void Add(Shape shape);
};

// A path as a file from any system gives it.
std::filesystem::path PortablePath(std::string_view text);

// The number that `text` is, or NaN, which makes a shape degenerate.
double NumberOrNan(std::string_view text);

// Empty unless both are at least 1. Throws if they are past the limits of an image.
Size DrawingSize(double width, double height);

// Paints the shapes on a MaskGrid() over an image of size `size`.
ConceptMap Rasterise(const Drawing& drawing, Size size,
                     const std::function<uint8_t(const std::string& label)>& concept_of);

}  // namespace semscene
