// COCO's object detection format.

#include <cstdint>
#include <limits>
#include <map>
#include <utility>

#include "base/text.h"
#include "trainer/data/shapes/json_fields.h"

namespace semscene::json {
namespace {

constexpr int64_t kLongestRun = std::numeric_limits<uint32_t>::max();

// Each run is a signed number in characters from '0' on, five bits to a character, lowest first,
// with a sixth that says more follow. From the fourth on it is the difference from two runs before.
// Empty if the text is anything else.
std::vector<uint32_t> UnpackRuns(std::string_view text) {
  std::vector<uint32_t> runs;
  int64_t run = 0;
  int bits = 0;
  for (const char character : text) {
    const int code = character - '0';
    if (code < 0 || code > 63 || bits > 32) return {};
    run |= int64_t{code & 31} << bits;
    bits += 5;
    if (code >= 32) continue;
    if (code >= 16) run -= int64_t{1} << bits;
    if (runs.size() > 2) run += runs[runs.size() - 2];
    if (run < 0 || run > kLongestRun) return {};
    runs.push_back(run);
    run = bits = 0;
  }
  return runs;
}

Bitmap CocoBitmap(const Value& segmentation, Size image) {
  const auto sides = Items(Field(segmentation, "size"));
  const Size size = sides.size() == 2 ? DrawingSize(Number(sides[1]), Number(sides[0])) : image;
  const Size box = image.area() > 0 ? image : size;
  Bitmap bitmap{.size = size, .opposite = {1.0 * box.width, 1.0 * box.height}};
  const Value& counts = Field(segmentation, "counts");
  if (counts.is_string()) bitmap.runs = UnpackRuns(counts.get_ref<const std::string&>());
  for (const Value& count : Items(counts)) {
    const double run = Number(count);
    if (!(run >= 0 && run <= kLongestRun)) return {};
    bitmap.runs.push_back(run);
  }
  return bitmap;
}

Polygon CocoPolygon(std::span<const Value> xy) {
  Polygon polygon;
  for (size_t i = 0; xy.size() % 2 == 0 && i < xy.size(); i += 2) {
    polygon.push_back({Number(xy[i]), Number(xy[i + 1])});
  }
  return polygon;
}

Shape CocoShape(const Value& annotation, Size image) {
  const Value& segmentation = Field(annotation, "segmentation");
  const auto parts = Items(segmentation);
  Shape shape;
  if (segmentation.contains("counts")) {
    shape.bitmap = CocoBitmap(segmentation, image);
  } else if (!parts.empty() && !parts.front().is_array()) {
    shape.polygons = {CocoPolygon(parts)};
  } else if (!parts.empty() && !parts.front().empty()) {
    for (const Value& part : parts) shape.polygons.push_back(CocoPolygon(Items(part)));
  } else if (const Polygon box = CocoPolygon(Items(Field(annotation, "bbox"))); box.size() == 2) {
    shape.polygons = {BoxPolygon(box[0], {box[0].x + box[1].x, box[0].y + box[1].y})};
  }
  return shape;
}

// Annotations that point to a repeated id could mean either of its owners.
template <typename Entry>
void AddById(std::map<std::string, Entry>& entries, const Value& object, const Entry& entry,
             std::string_view plural) {
  const std::string id(Trimmed(Text(Field(object, "id"))));
  if (id.empty()) throw InvalidInput("one of its {} has no id", plural);
  if (entries.emplace(id, entry).first->second != entry) {
    throw InvalidInput("two of its {} have the id {}", plural, Printable(id));
  }
}

}  // namespace

std::vector<Drawing> ReadCoco(const Value& file) {
  std::map<std::string, std::string> labels;
  for (const Value& category : Items(Field(file, "categories"))) {
    AddById(labels, category, Text(Field(category, "name")), "categories");
  }
  std::vector<Drawing> drawings;
  std::map<std::filesystem::path, size_t> place_of_name;
  std::map<std::string, size_t> places;
  for (const Value& image : Items(Field(file, "images"))) {
    const std::filesystem::path name = PortablePath(Text(Field(image, "file_name")));
    const auto [place, added] = place_of_name.emplace(name, drawings.size());
    AddById(places, image, place->second, "images");
    if (!added) continue;
    drawings.push_back(
        {name, DrawingSize(Number(Field(image, "width")), Number(Field(image, "height")))});
  }
  for (const Value& annotation : Items(Field(file, "annotations"))) {
    if (annotation.contains("segments_info")) {
      throw InvalidInput("it is in COCO's panoptic format; convert it to the detection format");
    }
    const auto id = [&](const char* name) {
      return std::string(Trimmed(Text(Field(annotation, name))));
    };
    if (id("image_id").empty()) throw InvalidInput("one of its annotations has no image_id");
    // A subset is often made by cutting only the list of images.
    const auto place = places.find(id("image_id"));
    if (place == places.end()) continue;
    Drawing& drawing = drawings[place->second];
    Shape shape = CocoShape(annotation, drawing.size);
    shape.label = labels[id("category_id")];
    drawing.Add(std::move(shape));
  }
  return drawings;
}

}  // namespace semscene::json
