// The annotation tools' files. See docs/annotations.md.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "trainer/data/shapes/drawing.h"

namespace semscene {

struct DrawingFile {
  enum class Kind { kOnePhoto, kManyPhotos, kBoxes, kOther };

  Kind kind = Kind::kOther;  // kOther: well formed, but no tool's annotations.
  std::vector<Drawing> drawings;
};

// Both throw if the file is damaged. Errors do not name it.

// labelme or COCO.
DrawingFile ParseJsonDrawings(std::string_view text);

// LabelMe, or Pascal VOC's boxes. LabelMe's masks are looked for from `folder`, the file's.
DrawingFile ParseXmlDrawing(std::string_view text, const std::filesystem::path& folder);

}  // namespace semscene
