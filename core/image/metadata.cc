#include "core/image/metadata.h"

#include <libexif/exif-data.h>

#include <memory>
#include <pugixml.hpp>
#include <string>

namespace semscene {
namespace {

// Bounds the memory of the parsed document.
constexpr size_t kMaxXmpBytes = size_t{256} << 10;

bool IsValidOrientation(int orientation) { return orientation >= 1 && orientation <= 8; }

}  // namespace

ExifFields ParseExif(std::string_view exif) {
  if (exif.empty()) return {};
  std::string block(exif.starts_with(kExifPrefix) ? "" : kExifPrefix);
  block += exif.substr(0, 0xffff);  // libexif reads no more.
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(block.data()), block.size()),
      exif_data_unref);
  if (!data) return {};

  ExifFields fields;
  // The other directories describe the thumbnail, which may have another orientation.
  const ExifEntry* entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry != nullptr && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2) {
    const int orientation = exif_get_short(entry->data, exif_data_get_byte_order(data.get()));
    if (IsValidOrientation(orientation)) fields.orientation = orientation;
  }
  entry =
      exif_content_get_entry(data->ifd[EXIF_IFD_INTEROPERABILITY], EXIF_TAG_INTEROPERABILITY_INDEX);
  fields.is_adobe_rgb =
      entry != nullptr &&
      std::string_view(reinterpret_cast<const char*>(entry->data), entry->size).starts_with("R03");
  return fields;
}

int ParseXmpOrientation(std::string_view xmp) {
  constexpr const char* kName = "tiff:Orientation";
  xmp = xmp.substr(0, kMaxXmpBytes);
  if (!xmp.contains(kName)) return 1;
  // After a syntax error, the document still holds what came before it.
  pugi::xml_document document;
  document.load_buffer(xmp.data(), xmp.size());
  const pugi::xml_node parent = document.find_node([&](pugi::xml_node node) {
    return !node.attribute(kName).empty() || !node.child(kName).empty();
  });
  const int orientation = parent.attribute(kName).as_int(parent.child(kName).text().as_int());
  return IsValidOrientation(orientation) ? orientation : 1;
}

}  // namespace semscene
