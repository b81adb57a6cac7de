// Annotations small enough to write out, and their masks as text.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/image/encode.h"
#include "support/files.h"
#include "trainer/data/annotations.h"
#include "trainer/data/vocabulary_file.h"

namespace semscene::test {

// Rows split by '/', with the first letter of each cell's concept, or '.' for none.
inline std::string Letters(const ConceptMap& map, const v1::Vocabulary& vocabulary) {
  std::string text;
  for (size_t i = 0; i < map.cells.size(); ++i) {
    if (i > 0 && i % map.cols == 0) text += '/';
    text += map.cells[i] == kUnlabelled ? '.' : vocabulary.concepts(map.cells[i]).front();
  }
  return text;
}

// One row of pixels, given as 0xRRGGBB.
inline std::string ColourPng(const std::vector<int>& colours) {
  Image image{{static_cast<int>(colours.size()), 1}};
  for (const int rgb : colours) {
    for (const int shift : {16, 8, 0}) image.pixels.push_back(rgb >> shift);
  }
  return EncodePng(image);
}

// A labelme file in which one label covers an image of 2 x 1 pixels.
inline std::string AllOf(const std::string& label, const std::string& image_path = "") {
  return fmt::format(R"({{"imagePath": "{}", "imageWidth": 2, "imageHeight": 1, "shapes": [
      {{"label": "{}", "shape_type": "rectangle", "points": [[0, 0], [2, 1]]}}]}})",
                     image_path, label);
}

// Photos are named within `dir_`, and need not exist; annotations go in its folder "notes".
class AnnotatedTest : public testing::Test {
 protected:
  void Open(const std::vector<std::string>& names, const std::string& vocabulary_csv = "",
            const std::filesystem::path& path = "notes") {
    std::vector<std::filesystem::path> photos;
    photos.reserve(names.size());
    for (const std::string& name : names) photos.push_back(dir_ / name);
    std::optional<v1::Vocabulary> vocabulary;
    if (!vocabulary_csv.empty()) vocabulary = ReadVocabulary(dir_.Write("v.csv", vocabulary_csv));
    annotations_.emplace(dir_ / path, vocabulary, photos, 2);
  }

  std::string MaskText(const std::string& photo, Size size = {2, 1}) {
    if (!annotations_->Has(dir_ / photo)) return "none";
    return Letters(annotations_->MaskOf(dir_ / photo, size), annotations_->vocabulary());
  }

  std::string NotesText() {
    std::string text;
    for (const std::string& line : annotations_->Notes()) text += line + '\n';
    return text;
  }

  TempDir dir_;
  std::optional<Annotations> annotations_;
};

}  // namespace semscene::test
