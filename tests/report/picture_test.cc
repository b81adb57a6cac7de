#include <fmt/core.h>

#include "core/image/decode.h"
#include "report/canvas.h"
#include "report/explanation.h"
#include "report/overlay.h"
#include "report/thumbnail.h"
#include "support/files.h"
#include "support/pictures.h"

namespace semscene {
namespace {

Colour PixelAt(const Image& image, int x, int y) {
  const uint8_t* pixel = &image.pixels[3 * (y * image.size.width + x)];
  return {pixel[0], pixel[1], pixel[2]};
}

v1::ConceptMap MapOf(int rows, int cols, const std::string& cells) {
  v1::ConceptMap map;
  map.set_rows(rows);
  map.set_cols(cols);
  map.set_cells(cells);
  for (const char* name : {"water", "vehicle", "kerb", "lamp"}) map.add_concepts(name);
  return map;
}

Image Black(Size size) { return {size, std::vector<uint8_t>(size.area() * 3)}; }

TEST(ThumbnailTest, KeepsTheShapeAndNeverEnlarges) {
  EXPECT_EQ(Thumbnail(test::SceneJpeg(0, 1, {1500, 500}), {240, 240}).size, (Size{240, 80}));
  EXPECT_EQ(Thumbnail(test::SceneJpeg(0, 1, {100, 60}), {240, 240}).size, (Size{100, 60}));
  EXPECT_EQ(Fitted({60'000, 2}, {240, 240}), (Size{240, 1}));
}

TEST(OverlayTest, ALoneCellSurvivesTheSmoothingInItsOwnPlace) {
  std::string cells(3 * 5, '\0');
  cells[5 + 3] = 1;
  Image photo = Black({500, 300});
  Overlay(MapOf(3, 5, cells), photo);
  const Colour vehicle = PixelAt(photo, 350, 150);
  const Colour water = PixelAt(photo, 150, 150);
  EXPECT_GT(vehicle[0], 2 * vehicle[2]);
  EXPECT_GT(water[2], 2 * water[0]);
  EXPECT_EQ(PixelAt(photo, 350, 50), water);
}

TEST(OverlayTest, AUsersOwnConceptsGetColoursOfTheirOwn) {
  const v1::ConceptMap map = MapOf(0, 0, "");
  EXPECT_NE(ConceptColour("kerb", map), ConceptColour("lamp", map));
  EXPECT_NE(ConceptColour("kerb", map), ConceptColour("", map));
}

TEST(OverlayTest, RefusesAMapWhoseCellsDoNotFillIt) {
  Image photo = Black({8, 8});
  EXPECT_THAT([&] { Overlay(MapOf(9, 9, "abc"), photo); }, test::FailsWith("wrong size"));
}

TEST(CanvasTest, ShortensTextBetweenCharacters) {
  const TextStyle style;
  EXPECT_EQ(Shortened("caf\xe9", 200, style), "caf\\xe9");
  const std::string cut = Shortened("побережье побережье", 60, style);
  EXPECT_THAT(cut, testing::AllOf(testing::StartsWith("побе"), testing::EndsWith("…")));
  EXPECT_LE(TextWidth(cut, style), 60);
}

TEST(ExplanationPngTest, FitsTheLargestModelAndPhotosOfAnyShape) {
  v1::ClassifyResponse response;
  for (int i = 0; i < 200; ++i) {
    const std::string name = fmt::format("{:w<100}", i);
    response.add_classes()->set_name(name);
    response.mutable_explanation()->add_relations(name);
    v1::ConceptShare& share = *response.mutable_explanation()->add_concepts();
    share.set_name(name);
    share.set_share(0.01F);
  }
  for (const Size size : {Size{8, 8}, Size{4000, 8}, Size{8, 4000}}) {
    const Image sheet =
        DecodeImage(ExplanationPng("a.jpg", test::SceneJpeg(0, 1, size), response), 4000).image;
    const size_t margin = 20 * 3 * sheet.size.width;
    EXPECT_EQ(std::count(sheet.pixels.end() - margin, sheet.pixels.end(), 255), margin);
  }
}

}  // namespace
}  // namespace semscene
