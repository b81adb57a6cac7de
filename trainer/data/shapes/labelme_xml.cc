// The files of LabelMe, the web tool. Pascal VOC's boxes have the same outline.

#include <algorithm>
#include <cmath>
#include <pugixml.hpp>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "trainer/data/shapes/readers.h"

namespace semscene {
namespace {

// A comment or a CDATA section splits an element's text into several nodes.
std::string ChildText(pugi::xml_node parent, const char* name) {
  std::string text;
  for (const pugi::xml_node piece : parent.child(name).children()) text += piece.value();
  return text;
}

Point ChildPoint(pugi::xml_node parent, const char* x, const char* y) {
  return {NumberOrNan(ChildText(parent, x)), NumberOrNan(ChildText(parent, y))};
}

// A shape that was painted is a PNG, of the whole photo or of the box around its brush strokes. It
// is in Masks/<folder>, beside Annotations/<folder>. Empty if it is neither there nor in `folder`.
Bitmap PaintedShape(pugi::xml_node segment, const std::filesystem::path& folder) {
  const std::filesystem::path name = PortablePath(ChildText(segment, "mask")).filename();
  for (const std::filesystem::path& place :
       {folder / "../../Masks" / folder.filename(), folder / "../Masks", folder}) {
    const std::filesystem::path file = (place / name).lexically_normal();
    if (std::error_code absent; !is_regular_file(file, absent)) continue;
    const LabelImage mask = Concerning(
        Printable(file.string()), [&] { return DecodeLabelImage(ReadFile(file, kMaxImageBytes)); });
    const Point corner = ChildPoint(segment.child("scribbles"), "xmin", "ymin");
    const Point opposite = ChildPoint(segment.child("scribbles"), "xmax", "ymax");
    const bool cropped = std::abs(opposite.x - corner.x - mask.full_size.width) <= 2 &&
                         std::abs(opposite.y - corner.y - mask.full_size.height) <= 2;
    return BitmapOf(mask, cropped ? corner : Point{});
  }
  return {};
}

}  // namespace

DrawingFile ParseXmlDrawing(std::string_view text, const std::filesystem::path& folder) {
  pugi::xml_document document;
  if (const pugi::xml_parse_result result = document.load_buffer(text.data(), text.size());
      !result) {
    throw InvalidInput("it is not valid XML ({}, on line {})", result.description(),
                       1 + std::ranges::count(text.substr(0, result.offset), '\n'));
  }
  const pugi::xml_node root = document.child("annotation");
  if (!root) return {};
  const Point size = root.child("size") ? ChildPoint(root.child("size"), "width", "height")
                                        : ChildPoint(root.child("imagesize"), "ncols", "nrows");
  Drawing drawing{
      PortablePath(ChildText(root, "folder")) / PortablePath(ChildText(root, "filename")),
      DrawingSize(size.x, size.y)};
  auto kind = DrawingFile::Kind::kOnePhoto;
  for (const pugi::xml_node object : root.children("object")) {
    const std::string deleted = ChildText(object, "deleted");
    if (NumberOrNan(deleted) == 1 || FoldedName(deleted) == "true") continue;
    Shape shape{ChildText(object, "name")};
    for (const pugi::xml_node polygon : object.children("polygon")) {
      Polygon& points = shape.polygons.emplace_back();
      for (const pugi::xml_node pt : polygon.children("pt")) {
        points.push_back(ChildPoint(pt, "x", "y"));
      }
    }
    if (const pugi::xml_node segment = object.child("segm")) {
      shape.bitmap = PaintedShape(segment, folder);
    }
    if (const pugi::xml_node box = object.child("bndbox"); box && shape.polygons.empty()) {
      kind = DrawingFile::Kind::kBoxes;
      shape.polygons = {
          BoxPolygon(ChildPoint(box, "xmin", "ymin"), ChildPoint(box, "xmax", "ymax"))};
    }
    drawing.Add(std::move(shape));
  }
  return {kind, {std::move(drawing)}};
}

}  // namespace semscene
