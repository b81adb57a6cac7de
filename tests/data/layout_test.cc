#include <fmt/format.h>

#include <map>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"
#include "support/pictures.h"
#include "trainer/data/dataset.h"

namespace semscene::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Reads `sources` in a tree with one empty image in each of `directories`, which spaces separate.
Dataset ReadLayout(std::string_view directories, const DatasetOptions& options = {},
                   const std::vector<std::string>& sources = {"."}) {
  const TempDir root;
  for (const auto directory : directories | std::views::split(' ')) {
    root.Write(fmt::format("{}/image.jpg", std::string_view(directory)), "");
  }
  std::vector<std::filesystem::path> paths;
  paths.reserve(sources.size());
  for (const std::string& source : sources) paths.push_back(root / source);
  return ReadDataset(paths, options);
}

TEST(LayoutTest, RejectsSplitAndGroupingDirectories) {
  for (const auto& [directories, message] : std::map<std::string, std::string>{
           {"seg_train/coast seg_train/forest seg_test/coast", "are dataset splits"},
           {"seg_train/seg_train/coast seg_test/seg_test/coast", "seg_train/seg_train)"},
           {"train2017 val2017", "are dataset splits"},
           {"TrainSet/coast testset/forest", "are dataset splits"},
           {"Training-Data/coast valid/forest", "are dataset splits"},
           {"coast forest test", R"("test" is named like a dataset split)"},
           {"fold1 fold2", R"("fold1" is named like a dataset split)"},
           {"coast forest more/coast more/forest", "named after classes"},
           {"c/coast f/field f/forest", "by initial letter; pass --class-depth 2"},
           {"A-F/coast A-F/field G-Z/street", "by initial letter"},
           {"2019/coast 2020/forest", "named like dates"},
           {"camera_a/2019/coast camera_b/2020/forest", "--class-depth 3"},
           {"alice/coast alice/forest bob/coast bob/forest", "subdirectories of the same names"},
           {"alice/0 alice/1 bob/0 bob/1", "subdirectories of the same names"},
           {"alice/images/coast alice/images/forest bob/images/coast", "--class-depth 3"},
           {"train/coast train/forest preview", "train if those are the classes"},
           {"intel/coast intel/forest", "intel if those are the classes"}}) {
    EXPECT_THAT([&] { ReadLayout(directories); }, FailsWith(message)) << directories;
  }
}

TEST(LayoutTest, AcceptsClassDirectories) {
  for (const auto& [directories, classes] : std::map<std::string, std::string>{
           {"coast/2019 coast/2020 forest/2019 forest/2020", "coast forest"},
           {"coast/2019-06_Spain coast/2020/07 forest/2019-06_Spain", "coast forest"},
           {"coast/flickr coast/phone forest/flickr forest/phone", "coast forest"},
           {"coast/source_a coast/source_b forest/source_a forest/source_b", "coast forest"},
           {"coast/train coast/test forest/train forest/test", "coast forest"},
           {"coast/coast forest/forest", "coast forest"},
           {"n01/images n02/images", "n01 n02"},
           {"a b c", "a b c"},
           {"a/2019 a/2020 b/2019 b/2020", "a b"},
           {"a/a_upper a/a_lower b/b_upper b/b_lower", "a b"},
           {"2019 2020", "2019 2020"},
           {"bullet_train test_tube train", "bullet_train test_tube train"},
           {"car/sedan car/van train/diesel train/steam", "car train"},
           {"invalid valid", "invalid valid"}}) {
    EXPECT_EQ(fmt::to_string(fmt::join(ReadLayout(directories).classes, " ")), classes);
  }
  EXPECT_THAT(ReadLayout("coast/2019 forest/2020").notes, testing::IsEmpty());
}

TEST(LayoutTest, NotesThatAHierarchyIsMerged) {
  const Dataset dataset = ReadLayout("indoor/kitchen indoor/hall outdoor/coast");
  EXPECT_THAT(dataset.classes, ElementsAre("indoor", "outdoor"));
  EXPECT_THAT(dataset.notes, ElementsAre(HasSubstr("--class-depth 2")));
}

TEST(LayoutTest, RejectsDoubledDirectoriesInSeveralSources) {
  const std::string directories = "a_train/a_train/x a_train/a_train/y a_test/a_test/x";
  EXPECT_THAT([&] { ReadLayout(directories, {}, {"a_train", "a_test"}); },
              FailsWith("are dataset splits"));
}

TEST(LayoutTest, UsesTheClassesOfTheModel) {
  const DatasetOptions options{.known_classes = {"coast", "forest", "test"}};
  EXPECT_THAT(ReadLayout("coast/alice coast/bob desert/alice desert/bob test", options).classes,
              ElementsAre("coast", "desert", "test"));
  EXPECT_THAT(ReadLayout("desert/gobi desert/sahara", options).classes, ElementsAre("desert"));
  EXPECT_THAT([&] { ReadLayout("holiday/coast", options); }, FailsWith("named after classes"));
  EXPECT_THAT([&] { ReadLayout("pets/pets/cat pets/pets/dog", options, {"pets"}); },
              FailsWith("pets/pets if those are the classes"));
}

TEST(LayoutTest, ClassDepthSelectsTheLevel) {
  const Dataset dataset = ReadLayout("c/coast f/forest/2019 other/coast", {.class_depth = 2});
  EXPECT_THAT(dataset.classes, ElementsAre("coast", "forest"));
  EXPECT_EQ(dataset.photos.size(), 3);
  EXPECT_EQ(dataset.photos.back().name, "forest/2019/image.jpg");
  EXPECT_THAT(ReadLayout("test train", {.class_depth = 1}).classes, ElementsAre("test", "train"));
  EXPECT_THAT([] { ReadLayout("c/coast f", {.class_depth = 2}); },
              FailsWith("f/image.jpg: this photo is in no class"));
  EXPECT_THAT([] { ReadLayout("c/coast", {.class_depth = 3}); },
              FailsWith("no directory at --class-depth 3"));
}

TEST(LayoutTest, ImagesDecideBetweenSymmetricLayouts) {
  const TempDir root;
  int seed = 0;
  for (const int scene : {0, 1}) {
    for (const char* source : {"alice", "bob"}) {
      for (int i = 0; i < 4; ++i) {
        const std::string jpeg = SceneJpeg(scene, ++seed, {64, 64});
        root.Write(fmt::format("by_class/{}/{}/{}.jpg", kScenes[scene], source, i), jpeg);
        root.Write(fmt::format("by_source/{}/{}/{}.jpg", source, kScenes[scene], i), jpeg);
      }
    }
  }
  EXPECT_THAT(ReadDataset(std::vector{root / "by_class"}).classes, ElementsAre("bay", "meadow"));
  EXPECT_THAT([&] { ReadDataset(std::vector{root / "by_source"}); },
              FailsWith("--class-depth 2 if the classes are directories such as alice/bay"));
}

}  // namespace
}  // namespace semscene::test
