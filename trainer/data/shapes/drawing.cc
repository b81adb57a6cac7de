#include "trainer/data/shapes/drawing.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace semscene {
namespace {

// False for NaN too. Keeps products of coordinates finite and exact enough.
bool IsPlausible(Point point) { return std::abs(point.x) < 1e7 && std::abs(point.y) < 1e7; }

// Twice the areas of the triangles that fan out from the first point, each passed through `weigh`.
double FanSum(const Polygon& polygon, double (*weigh)(double)) {
  double sum = 0;
  for (size_t i = 2; i < polygon.size(); ++i) {
    const Point a = polygon[0], b = polygon[i - 1], c = polygon[i];
    sum += weigh((b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y));
  }
  return sum;
}

bool CoversSomething(const Polygon& polygon, Size size) {
  // The signed area will not do: a figure of eight has none.
  if (!std::ranges::all_of(polygon, IsPlausible) || FanSum(polygon, std::fabs) < 1e-6) return false;
  const auto [left, right] = std::ranges::minmax(polygon, {}, &Point::x);
  const auto [top, bottom] = std::ranges::minmax(polygon, {}, &Point::y);
  return right.x > 0 && bottom.y > 0 &&
         (size.area() == 0 || (left.x < size.width && top.y < size.height));
}

// 0 if the runs do not fill the bitmap exactly, or its box is invalid.
double BitmapArea(const Bitmap& bitmap) {
  uint64_t counts[2] = {};
  for (size_t i = 0; i < bitmap.runs.size(); ++i) counts[i % 2] += bitmap.runs[i];
  const auto [left, top] = bitmap.corner;
  const auto [right, bottom] = bitmap.opposite;
  if (counts[1] == 0 || counts[0] + counts[1] != bitmap.size.area() ||
      !IsPlausible(bitmap.corner) || !IsPlausible(bitmap.opposite)) {
    return 0;
  }
  return (right - left) * (bottom - top) * counts[1] / bitmap.size.area();
}

double ShapeArea(const Shape& shape) {
  double area = BitmapArea(shape.bitmap);
  for (const Polygon& polygon : shape.polygons) {
    area += std::abs(FanSum(polygon, [](double twice) { return twice / 2; }));
  }
  return area;
}

// Paints the cells whose middles lie inside a shape.
class ShapePainter {
 public:
  ShapePainter(ConceptMap& map, Size size)
      : map_(&map), across_(1.0 * map.cols / size.width), down_(1.0 * map.rows / size.height) {}

  void Paint(const Polygon& polygon, uint8_t value) {
    std::vector<std::pair<int, int>> crossings;  // Of an edge with a row: the row and the column.
    for (size_t i = 0; i < polygon.size(); ++i) {
      const auto [a, b] = std::minmax(polygon[i], polygon[(i + 1) % polygon.size()],
                                      [](Point p, Point q) { return p.y < q.y; });
      for (int row = Row(a.y), end = Row(b.y); row < end; ++row) {
        const double along = ((row + 0.5) / down_ - a.y) / (b.y - a.y);
        crossings.emplace_back(row, Column(std::lerp(a.x, b.x, std::clamp(along, 0.0, 1.0))));
      }
    }
    std::ranges::sort(crossings);
    for (size_t i = 1; i < crossings.size(); i += 2) {
      const auto row = map_->cells.begin() + crossings[i].first * map_->cols;
      std::fill(row + crossings[i - 1].second, row + crossings[i].second, value);
    }
  }

  void Paint(const Bitmap& bitmap, uint8_t value) {
    const auto [width, height] = bitmap.size;
    const auto edge_x = [&](int64_t x) {
      return Column(std::lerp(bitmap.corner.x, bitmap.opposite.x, 1.0 * x / width));
    };
    const auto edge_y = [&](int64_t y) {
      return Row(std::lerp(bitmap.corner.y, bitmap.opposite.y, 1.0 * y / height));
    };
    int64_t start = 0;
    for (size_t i = 0; i < bitmap.runs.size(); start += bitmap.runs[i++]) {
      const int64_t end = start + bitmap.runs[i];
      for (int64_t x = start / height; i % 2 == 1 && x * height < end; ++x) {
        const int top = edge_y(std::max<int64_t>(start - x * height, 0));
        const int bottom = edge_y(std::min<int64_t>(end - x * height, height));
        for (int col = edge_x(x), right = edge_x(x + 1); col < right; ++col) {
          for (int row = top; row < bottom; ++row) map_->cells[row * map_->cols + col] = value;
        }
      }
    }
  }

 private:
  // The first cell whose middle is at or past a coordinate.
  int Column(double x) const {
    return std::clamp<double>(std::ceil(x * across_ - 0.5), 0, map_->cols);
  }
  int Row(double y) const { return std::clamp<double>(std::ceil(y * down_ - 0.5), 0, map_->rows); }

  ConceptMap* map_;
  double across_;
  double down_;
};

}  // namespace

Polygon BoxPolygon(Point corner, Point opposite) {
  return {corner, {opposite.x, corner.y}, opposite, {corner.x, opposite.y}};
}

Polygon CirclePolygon(Point centre, double radius) {
  Polygon polygon(64);
  for (size_t i = 0; i < polygon.size(); ++i) {
    const double angle = 2 * std::numbers::pi * i / polygon.size();
    polygon[i] = {centre.x + radius * std::cos(angle), centre.y + radius * std::sin(angle)};
  }
  return polygon;
}

Bitmap BitmapOf(const LabelImage& mask, Point corner) {
  const Point opposite{corner.x + mask.full_size.width, corner.y + mask.full_size.height};
  Bitmap bitmap{mask.size, {0}, corner, opposite};
  for (int x = 0; x < mask.size.width; ++x) {
    for (int y = 0; y < mask.size.height; ++y) {
      const LabelValue& value = mask.values[mask.cells[y * mask.size.width + x]];
      const bool on = !value.transparent && (value.rgb != 0 || value.grey > 0);
      if (on != (bitmap.runs.size() % 2 == 0)) bitmap.runs.push_back(0);
      ++bitmap.runs.back();
    }
  }
  return bitmap;
}

void Drawing::Add(Shape shape) {
  if (!IsUtf8(shape.label)) throw InvalidInput("a label is not UTF-8 text; save the file as UTF-8");
  shape.label = Printable(TidyName(shape.label));
  std::erase_if(shape.polygons, [&](const Polygon& part) { return !CoversSomething(part, size); });
  if (BitmapArea(shape.bitmap) <= 0) shape.bitmap = {};
  if (FoldedName(shape.label).empty() || (shape.polygons.empty() && shape.bitmap.runs.empty())) {
    ++degenerate;
  } else {
    shapes.push_back(std::move(shape));
  }
}

std::filesystem::path PortablePath(std::string_view text) {
  std::string path(Trimmed(text));
  std::ranges::replace(path, '\\', '/');
  return std::filesystem::path(path).lexically_normal();
}

double NumberOrNan(std::string_view text) {
  text = Trimmed(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = NAN;
  return std::from_chars(text.begin(), text.end(), number).ptr == text.end() ? number : NAN;
}

Size DrawingSize(double width, double height) {
  if (!(width >= 1 && height >= 1)) return {};
  if (std::max(width, height) > kMaxImageSide) {
    throw InvalidInput("it gives a size of {} x {} pixels, and the limit is {} a side", width,
                       height, kMaxImageSide);
  }
  return {static_cast<int>(width), static_cast<int>(height)};
}

ConceptMap Rasterise(const Drawing& drawing, Size size,
                     const std::function<uint8_t(const std::string&)>& concept_of) {
  std::vector<std::pair<double, const Shape*>> order;
  order.reserve(drawing.shapes.size());
  for (const Shape& shape : drawing.shapes) {
    order.emplace_back(drawing.stacked ? 0 : -ShapeArea(shape), &shape);
  }
  std::ranges::sort(order);
  const Size grid = MaskGrid(size);
  ConceptMap map{grid.height, grid.width, std::vector<uint8_t>(grid.area(), kUnlabelled)};
  ShapePainter painter(map, size);
  for (const auto& [rank, shape] : order) {
    const uint8_t value = concept_of(shape->label);
    for (const Polygon& polygon : shape->polygons) painter.Paint(polygon, value);
    painter.Paint(shape->bitmap, value);
  }
  return map;
}

}  // namespace semscene
