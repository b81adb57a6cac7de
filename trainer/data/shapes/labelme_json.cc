// The files of labelme, the desktop tool.

#include <openssl/evp.h>

#include <cmath>
#include <memory>
#include <utility>

#include "base/text.h"
#include "core/image/decode.h"
#include "trainer/data/shapes/json_fields.h"

namespace semscene::json {
namespace {

// labelme's own exports give lines this half width, and points this radius.
constexpr double kPenRadius = 5;

std::string FromBase64(const std::string& text) {
  const std::unique_ptr<EVP_ENCODE_CTX, decltype(&EVP_ENCODE_CTX_free)> context(
      EVP_ENCODE_CTX_new(), EVP_ENCODE_CTX_free);
  EVP_DecodeInit(context.get());
  std::string bytes(text.size(), '\0');
  int length = 0;
  if (EVP_DecodeUpdate(context.get(), reinterpret_cast<uint8_t*>(bytes.data()), &length,
                       reinterpret_cast<const uint8_t*>(text.data()), text.size()) < 0) {
    throw InvalidInput("it is not base64");
  }
  bytes.resize(length);
  return bytes;
}

Polygon PenStroke(Point from, Point to) {
  const double scale = kPenRadius / std::hypot(to.x - from.x, to.y - from.y);
  const double dx = (from.y - to.y) * scale, dy = (to.x - from.x) * scale;
  return {{from.x + dx, from.y + dy},
          {to.x + dx, to.y + dy},
          {to.x - dx, to.y - dy},
          {from.x - dx, from.y - dy}};
}

// One of an unknown type is left empty.
Shape LabelmeShape(const Value& entry) {
  Polygon points;
  for (const Value& pair : Items(Field(entry, "points"))) {
    const auto xy = Items(pair);
    points.push_back(xy.size() == 2 ? Point{Number(xy[0]), Number(xy[1])} : Point{NAN, NAN});
  }
  Shape shape{Text(Field(entry, "label"))};
  const std::string type = FoldedName(Text(Field(entry, "shape_type")));
  if (type == "rectangle" && points.size() == 2) {
    shape.polygons = {BoxPolygon(points[0], points[1])};
  } else if (type.empty() || type == "polygon" || type.ends_with("rectangle") ||
             type == "rotation") {
    shape.polygons = {points};
  } else if (type == "circle" && points.size() == 2) {
    const double radius = std::hypot(points[1].x - points[0].x, points[1].y - points[0].y);
    shape.polygons = {CirclePolygon(points[0], radius)};
  } else if (type == "line" || type == "linestrip") {
    for (size_t i = 1; i < points.size(); ++i) {
      shape.polygons.push_back(PenStroke(points[i - 1], points[i]));
    }
  } else if (type == "point" || type == "points") {
    for (const Point point : points) shape.polygons.push_back(CirclePolygon(point, kPenRadius));
  } else if (const std::string png = Text(Field(entry, "mask"));
             type == "mask" && !points.empty() && !png.empty()) {
    shape.bitmap = Concerning("a shape's mask", [&] {
      return BitmapOf(DecodeLabelImage(FromBase64(png)),
                      {std::trunc(points[0].x), std::trunc(points[0].y)});
    });
  }
  return shape;
}

}  // namespace

Drawing ReadLabelme(const Value& file) {
  Drawing drawing{
      .photo = PortablePath(Text(Field(file, "imagePath"))),
      .size = DrawingSize(Number(Field(file, "imageWidth")), Number(Field(file, "imageHeight"))),
      .stacked = true};
  if (drawing.size.area() == 0) {
    if (const std::string image = Text(Field(file, "imageData")); !image.empty()) {
      drawing.size =
          Concerning("imageData", [&] { return DecodeImage(FromBase64(image), 16).full_size; });
    }
  }
  for (const Value& entry : Items(Field(file, "shapes"))) drawing.Add(LabelmeShape(entry));
  return drawing;
}

}  // namespace semscene::json
