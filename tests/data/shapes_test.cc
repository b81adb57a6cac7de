#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numbers>

#include "base/file.h"
#include "core/image/decode.h"
#include "data/annotated.h"
#include "trainer/data/dataset.h"

namespace semscene::test {
namespace {

using ShapesTest = AnnotatedTest;
using testing::HasSubstr;

std::string Labelme(Size size, const std::string& shapes) {
  return fmt::format(R"({{"imageWidth": {}, "imageHeight": {}, "shapes": [{}]}})", size.width,
                     size.height, shapes);
}

std::string Coco(const std::string& annotations) {
  return fmt::format(R"({{"images": [{{"id": 7, "file_name": "x\\a.jpg", "width": 4, "height": 3}}],
      "categories": [{{"id": 1, "name": "sky"}}, {{"id": 2, "name": "boat"}}, {{"id": 3, "name": "unused"}}],
      "annotations": [{}]}})",
                     annotations);
}

// 3 x 2 pixels, white but for the top right one.
constexpr const char* kSmallPng =
    "iVBORw0KGgoAAAANSUhEUgAAAAMAAAACCAAAAAC4HznGAAAAEElEQVR4nGP4/"
    "5+BiYHhPwAOAgMA4a4t9QAAAABJRU5ErkJggg==";

TEST_F(ShapesTest, LaterLabelmeShapesCoverEarlierOnes) {
  dir_.Write("notes/a.json", Labelme({4, 3}, R"(
      {"label": "boat", "shape_type": "rectangle", "points": [[4, 3], [3, 0]]},
      {"label": "sky", "points": [[-9, -9], [9, -9], [9, 2], [-9, 2]]},
      {"label": "__ignore__", "shape_type": "polygon", "points": [[0, 0], [2.2, 0], [0, 2.2]]})"));
  Open({"a.jpg"});
  EXPECT_EQ(MaskText("a.jpg", {4, 3}), "..ss/.sss/...b");
  EXPECT_THAT(annotations_->vocabulary().concepts(), testing::ElementsAre("boat", "sky"));
  EXPECT_EQ(NotesText(), "");
}

TEST_F(ShapesTest, CirclesLinesAndPointsHaveTheirAreas) {
  dir_.Write("notes/a.json", Labelme({200, 200}, R"(
      {"label": "circle", "shape_type": "circle", "points": [[50, 50], [74, 82]]},
      {"label": "line", "shape_type": "line", "points": [[120, 10], [150, 50]]},
      {"label": "point", "shape_type": "points", "points": [[20, 120], [50, 120]]},
      {"label": "strip", "shape_type": "linestrip", "points": [[10, 180], [90, 180], [190, 180]]})"));
  Open({"a.jpg"});
  const std::string mask = MaskText("a.jpg", {200, 200});
  EXPECT_NEAR(std::ranges::count(mask, 'c'), std::numbers::pi * 40 * 40, 30);
  EXPECT_NEAR(std::ranges::count(mask, 'l'), 50 * 10, 10);
  EXPECT_NEAR(std::ranges::count(mask, 'p'), 2 * std::numbers::pi * 5 * 5, 10);
  EXPECT_EQ(std::ranges::count(mask, 's'), 180 * 10);
}

TEST_F(ShapesTest, ALabelmeMaskLiesAtItsFirstPoint) {
  dir_.Write("notes/a.json", Labelme({4, 3}, fmt::format(R"({{"label": "sky", "shape_type": "mask",
      "points": [[1, 1], [3, 2]], "mask": "{}"}})",
                                                         kSmallPng)));
  Open({"a.jpg"});
  EXPECT_EQ(MaskText("a.jpg", {4, 3}), "..../.ss./.sss");
}

TEST_F(ShapesTest, AnEmbeddedImageGivesTheSizeThatWasDrawnOn) {
  dir_.Write("notes/a.json", fmt::format(R"({{"imageData": "{}", "shapes": [
      {{"label": 7, "shape_type": "rectangle", "points": [["0", 0], [1, 2]]}}]}})",
                                         kSmallPng));
  Open({"a.jpg"});
  EXPECT_EQ(MaskText("a.jpg", {300, 200}), "7../7..");
}

TEST_F(ShapesTest, DegenerateShapesAreSkippedAndCounted) {
  dir_.Write("notes/a.json", Labelme({4, 2}, R"(
      {"label": "eight", "points": [[0, 0], [4, 2], [4, 0], [0, 2]]},
      {"label": "two points", "points": [[0, 0], [4, 2]]},
      {"label": "flat", "points": [[0, 0], [2, 1], [4, 2]]},
      {"label": "outside", "points": [[9, 0], [19, 0], [9, 2]]},
      {"label": "no number", "points": [[0, 0], [4, null], [0, 2]]},
      {"label": "huge", "points": [[0, 0], [1e300, 0], [0, 2]]},
      {"label": "odd", "shape_type": "spiral", "points": [[0, 0], [4, 0], [0, 2]]},
      {"label": " ", "points": [[0, 0], [4, 0], [0, 2]]})"));
  Open({"a.jpg"});
  EXPECT_EQ(MaskText("a.jpg", {4, 2}), "e..e/e..e");
  EXPECT_THAT(NotesText(), HasSubstr("skipped 7 degenerate shapes"));
}

TEST_F(ShapesTest, EveryCocoFormGivesTheSameMask) {
  for (const char* form :
       {R"("segmentation": [[1, 1, 2, 1, 2, 3, 1, 3], [2, 1, 4, 1, 4, 3, 2, 3]])",
        R"("segmentation": [1, 1, 4, 1, 4, 3, 1, 3])",
        R"("segmentation": {"size": [3, 4], "counts": [4, 2, 1, 2, 1, 2]})",
        R"("segmentation": {"size": [3, 4], "counts": "421000"})",
        R"("segmentation": [], "bbox": [1, 1, 3, 2])"}) {
    dir_.Write("c.json", Coco(fmt::format(R"({{"image_id": 7.0, "category_id": "2", {}}})", form)));
    Open({"a.jpg"}, "", "c.json");
    EXPECT_EQ(MaskText("a.jpg", {4, 3}), "..../.bbb/.bbb") << form;
    EXPECT_EQ(annotations_->vocabulary().concepts_size(), 1);
  }
}

TEST_F(ShapesTest, SmallCocoShapesStayOnTopAndBadRunsAreSkipped) {
  dir_.Write("notes/c.json", Coco(R"(
      {"image_id": 7, "category_id": 2, "bbox": [1, 1, 1, 1]},
      {"image_id": 7, "category_id": 1, "segmentation": {"size": [3, 4], "counts": [0, 12]}},
      {"image_id": 7, "category_id": 2, "segmentation": {"size": [3, 4], "counts": [9, 4]}})"));
  Open({"a.jpg"});
  EXPECT_EQ(MaskText("a.jpg", {4, 3}), "ssss/sbss/ssss");
  EXPECT_THAT(NotesText(), HasSubstr("skipped 1 degenerate shape "));
}

TEST_F(ShapesTest, NonFiniteJsonNumberSkipsOnlyItsShape) {
  dir_.Write("notes/c.json", Coco(R"(  // 5" wide
      {"image_id": 7, "category_id": 2, "note": "\\\" \\", "area": NaN, "bbox": [1, 1, 1, 1]},
      {"image_id": 7, "category_id": 1, "area": -Infinity, "bbox": [0, 0, Infinity, 1]})"));
  dir_.Write("notes/b.json", AllOf("NaN"));
  Open({"a.jpg", "b.jpg"});
  EXPECT_EQ(MaskText("a.jpg", {4, 3}), "..../.b../....");
  EXPECT_THAT(annotations_->vocabulary().concepts(), testing::Contains("NaN"));
  EXPECT_THAT(NotesText(), HasSubstr("skipped 1 degenerate shape "));
}

TEST_F(ShapesTest, ARepeatedCocoIdIsAnError) {
  dir_.Write("c.json",
             R"({"images": [{"id": 1, "file_name": "a.jpg"}, {"id": 1, "file_name": "b.jpg"}],
                           "annotations": [], "categories": []})");
  EXPECT_THAT([&] { Open({"a.jpg"}, "", "c.json"); }, FailsWith("two of its images have the id 1"));
}

TEST_F(ShapesTest, ReadsLabelMeXmlWithoutASize) {
  dir_.Write("notes/Masks/x/m.png", ColourPng({0, 0, 0, 0xff00ff}));
  dir_.Write("notes/Annotations/x/a.xml", R"(<annotation><filename>a.jpg</filename>
      <object><name>
        R&amp;D  <!-- a note -->lab
      </name><polygon><pt><x>
      0
      </x><y>0</y></pt><pt><x>2.0</x><y>0</y></pt><pt><x>2</x><y>9</y></pt><pt><x>0</x><y>9</y></pt></polygon></object>
      <object><name>gone</name><deleted>1</deleted><polygon/></object>
      <object><name>sea</name><segm><mask>m.png</mask></segm></object></annotation>)");
  Open({"a.jpg"});
  EXPECT_EQ(MaskText("a.jpg", {4, 1}), "RR.s");
  EXPECT_THAT(annotations_->vocabulary().concepts(), testing::ElementsAre("R&D lab", "sea"));
  EXPECT_EQ(NotesText(), "");
}

TEST_F(ShapesTest, LinesUpWithATurnedPhotoHoweverItWasDrawnOn) {
  // Stored as 4 x 2, and turned a quarter clockwise to be seen.
  const std::string exif(
      "\xff\xe1\0\x22"
      "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\6\0\0\0\0\0\0",
      36);
  const std::string jpeg = EncodeJpeg({{4, 2}, std::vector<uint8_t>(24)}).insert(2, exif);
  ASSERT_EQ(DecodeImage(jpeg, 16).full_size, (Size{2, 4}));
  dir_.Write("stored.jpg", jpeg);
  const std::string box = R"({"label": "sky", "shape_type": "rectangle", "points": )";
  dir_.Write("notes/stored.json", Labelme({4, 2}, box + "[[0, 0], [1, 1]]}"));
  dir_.Write("notes/upright.json", Labelme({2, 4}, box + "[[1, 0], [2, 1]]}"));
  Open({"stored.jpg", "upright.jpg"});
  EXPECT_EQ(MaskText("stored.jpg", {2, 4}), ".s/../../..");
  EXPECT_EQ(MaskText("upright.jpg", {2, 4}), ".s/../../..");
}

// For each photo, the cells of each label.
std::map<std::string, std::map<std::string, int>> PublicAreas(const std::string& photos,
                                                              const std::string& path) {
  const auto files = ListPhotos(PublicData("annotations") / photos);
  const Annotations annotations(PublicData("annotations") / path, std::nullopt, files);
  std::map<std::string, std::map<std::string, int>> areas;
  for (const auto& file : files) {
    const ConceptMap mask = annotations.MaskOf(file, DecodeImage(ReadFile(file), 16).full_size);
    for (int id = 0; id < annotations.vocabulary().concepts_size(); ++id) {
      areas[file.stem()][annotations.vocabulary().concepts(id)] =
          std::ranges::count(mask.cells, id);
    }
  }
  EXPECT_THAT(annotations.Notes(), testing::IsEmpty());
  return areas;
}

TEST(PublicAnnotationsTest, OneDrawingInThreeFormatsGivesOneMask) {
  SKIP_WITHOUT_PUBLIC_DATA();
  auto labelme = PublicAreas("labelme-json", "labelme-json");
  auto coco = PublicAreas("coco/JPEGImages", "coco/polygons.json");
  const auto voc = PublicAreas("voc/JPEGImages", "voc");
  ASSERT_EQ(voc.size(), 3);
  for (const auto& [photo, areas] : voc) {
    for (const auto& [label, area] : areas) {
      // The masks include the shapes' outlines.
      EXPECT_NEAR(labelme[photo][label], area, 0.13 * area) << photo << ' ' << label;
      EXPECT_NEAR(coco[photo][label], area, 0.13 * area) << photo << ' ' << label;
    }
  }
  EXPECT_EQ(labelme["primitives"]["rectangle"], 100 * 100 + 151 * 102);
}

TEST(PublicAnnotationsTest, AreasAreThoseThatTheFilesState) {
  SKIP_WITHOUT_PUBLIC_DATA();
  EXPECT_EQ(PublicAreas("coco/images", "coco")["000000142238"]["person"], 56327);
  auto areas = PublicAreas("labelme-xml/Images", "labelme-xml")["img1"];
  const double cells_a_pixel = 1024.0 * 1024 / (2560 * 1920);
  EXPECT_NEAR(areas["license plate"], 3414 * cells_a_pixel, 30);
  EXPECT_NEAR(areas["window"], 46.5 * 82.5 * cells_a_pixel, 30);
}

}  // namespace
}  // namespace semscene::test
