#include "report/gallery.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "support/files.h"
#include "support/pictures.h"

namespace semscene {
namespace {

// What the page's script is given.
nlohmann::json GalleryData(std::vector<GalleryPhoto> photos) {
  const std::string page = GalleryHtml({}, std::move(photos), 2, {});
  const std::string_view start = "const data = ";
  nlohmann::json data;
  std::istringstream(page.substr(page.find(start) + start.size())) >> data;
  return data;
}

TEST(GalleryTest, GroupsByLabelWithTheLeastCertainFirstAndNoneLast) {
  const nlohmann::json groups = GalleryData({{"a", "street", "", 0.9F},
                                             {"b", "(none)", "", 0.3F},
                                             {"c", "street", "", 0.6F},
                                             {"d", "coast", "", 1}})["groups"];
  ASSERT_EQ(groups.size(), 3);
  EXPECT_EQ(groups[0]["label"], "coast");
  EXPECT_EQ(groups[1]["shown"][0]["path"], "c");
  EXPECT_EQ(groups[1]["shown"][1]["path"], "a");
  EXPECT_EQ(groups[2]["label"], "(none)");
}

TEST(GalleryTest, KeepsTheLeastCertainOfALargeLabelAndAllOfASmallOne) {
  std::vector<GalleryPhoto> photos{{"rare", "street", "", 1}};
  for (int i = 20'000; i > 0; --i) {
    photos.push_back({fmt::format("gone/{}", i), "coast", "", i / 20'000.0F});
    if (i % 20 == 0) photos.push_back({fmt::format("bad/{:05}", i), "", "cut short"});
  }
  const nlohmann::json data = GalleryData(photos);
  const nlohmann::json& coast = data["groups"][0];
  EXPECT_EQ(coast["photos"], 20'000);
  ASSERT_EQ(coast["shown"].size(), kGalleryPictures - 1);
  EXPECT_EQ(coast["shown"].front()["path"], "gone/1");
  EXPECT_EQ(coast["shown"].back()["path"], fmt::format("gone/{}", kGalleryPictures - 1));
  EXPECT_EQ(data["groups"][1]["shown"][0]["path"], "rare");
  EXPECT_EQ(data["failed"], 1000);
  ASSERT_EQ(data["failures"].size(), kGalleryFailures);
  EXPECT_EQ(data["failures"][0], "bad/00020: cut short");
}

TEST(GalleryTest, APhotoThatCannotBeReadAgainKeepsItsPlaceWithoutAPicture) {
  const test::TempDir dir;
  ASSERT_EQ(mkfifo((dir / "pipe").c_str(), 0600), 0);
  const nlohmann::json shown =
      GalleryData({{dir.Write("a.jpg", test::SceneJpeg(0, 1)), "bay", "", 0.1F},
                   {dir.Write("b.jpg", "overwritten"), "bay", "", 0.2F},
                   {dir / "pipe", "bay", "", 0.3F}})["groups"][0]["shown"];
  EXPECT_THAT(shown[0]["picture"].get<std::string>(),
              testing::StartsWith("data:image/jpeg;base64,/9j/"));
  EXPECT_EQ(shown[1]["picture"], "");
  EXPECT_EQ(shown[2]["picture"], "");
}

TEST(GalleryTest, HoldsNothingButFailuresIfAllFailed) {
  const nlohmann::json data = GalleryData({{"caf\xe9", "", "</script>"}});
  EXPECT_TRUE(data["groups"].empty());
  EXPECT_EQ(data["failures"][0], "caf\\xe9: </script>");
}

}  // namespace
}  // namespace semscene
