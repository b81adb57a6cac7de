#include "base/photo_files.h"

#include <sys/stat.h>

#include <vector>

#include "support/files.h"

namespace semscene {
namespace {

std::vector<std::string> Walked(const std::filesystem::path& folder) {
  std::vector<std::string> found;
  PhotoWalker().Walk(
      folder,
      [&](const std::filesystem::path& path, const std::string& problem) {
        found.push_back(path.lexically_relative(folder).string() + problem);
      },
      [](const std::filesystem::path&, bool) {});
  return found;
}

TEST(PhotoFilesTest, FindsImagesByExtensionInOrderOfName) {
  const test::TempDir dir;
  for (const char* name : {"é.png", "b.JPG", "a/z.heic", "c.jpg/d.webp", "notes.txt", "jpg"}) {
    dir.Write(name, "");
  }
  EXPECT_THAT(Walked(dir.path()),
              testing::ElementsAre("a/z.heic", "b.JPG", "c.jpg/d.webp", "é.png"));
}

TEST(PhotoFilesTest, PassesOverWhatSystemsLeaveAboutAndPipes) {
  const test::TempDir dir;
  for (const char* name : {"._a.jpg", ".git/a.jpg", "__MACOSX/a.jpg", "@eaDir/a.jpg",
                           "$RECYCLE.BIN/a.jpg", "lost+found/a.jpg", "a.jpg"}) {
    dir.Write(name, "");
  }
  ASSERT_EQ(mkfifo((dir / "pipe.jpg").c_str(), 0600), 0);
  EXPECT_THAT(Walked(dir.path()), testing::ElementsAre("a.jpg"));
  EXPECT_THAT(Walked(dir / ".git"), testing::ElementsAre("a.jpg"));
}

TEST(PhotoFilesTest, FindsRawAndJpegXlFiles) {
  for (const char* name : {"a.jxl", "a.CR3", "a.dng", "a.NEF", "a.apng", "a.pnm", "a.heics"}) {
    EXPECT_TRUE(HasImageExtension(name)) << name;
  }
}

TEST(PhotoFilesTest, SkipsSystemDirectoriesInAnyCase) {
  const test::TempDir dir;
  for (const std::string name : {"@Recycle",
                                 "#snapshot",
                                 "#Recycle",
                                 "$Recycle.Bin",
                                 "RECYCLER",
                                 "RECYCLED",
                                 "@EADIR",
                                 "@Recently-Snapshot",
                                 "~snapshot",
                                 "@__thumb",
                                 "Network Trash Folder",
                                 "FOUND.000",
                                 "@GMT-2020.01.01-00.00.00",
                                 "Catalog Previews.lrdata",
                                 "Backups.backupdb",
                                 "My.photoslibrary/resources",
                                 "Old.photolibrary/Thumbnails",
                                 "immich/thumbs",
                                 "drive/Recycled",
                                 "CaptureOne/Cache"}) {
    dir.Write(name + "/a.jpg", "");
  }
  dir.Write("immich/thumbs/.immich", "");
  dir.Write("drive/Recycled/INFO2", "");
  EXPECT_THAT(Walked(dir.path()), testing::IsEmpty());
}

TEST(PhotoFilesTest, KeepsUserDirectoriesWithSimilarNames) {
  const test::TempDir dir;
  const std::vector<std::string> names = {
      "#travel/a.jpg",  "@home/a.jpg",    "My.photoslibrary/originals/0/a.jpg",
      "recycled/a.jpg", "snapshot/a.jpg", "thumbs/a.jpg",
      "trash/a.jpg"};
  for (const std::string& name : names) dir.Write(name, "");
  EXPECT_EQ(Walked(dir.path()), names);
}

TEST(PhotoFilesTest, VisitsMutuallyLinkedDirectoriesOnceUnderTheirRealPaths) {
  const test::TempDir dir;
  for (const std::string name : {"a", "b", "c"}) {
    dir.Write(name + "/p.jpg", "");
    for (const std::string target : {"a", "b", "c"}) {
      std::filesystem::create_symlink("../" + target, dir / name / ("see-" + target));
    }
  }
  EXPECT_THAT(Walked(dir.path()), testing::ElementsAre("a/p.jpg", "b/p.jpg", "c/p.jpg"));
  EXPECT_THAT(Walked(dir / "a"), testing::ElementsAre("p.jpg", "see-b/p.jpg", "see-b/see-c/p.jpg"));
}

TEST(PhotoFilesTest, VisitsNestedLinkTargetsOnce) {
  const test::TempDir dir;
  dir.Write("outer/inner/x.jpg", "");
  dir.Write("outer/y.jpg", "");
  dir.Write("top/.store/z.jpg", "");
  std::filesystem::create_symlink("../outer/inner", dir / "top/a");
  std::filesystem::create_symlink("../outer", dir / "top/b");
  std::filesystem::create_symlink(".store", dir / "top/c");
  EXPECT_THAT(Walked(dir / "top"), testing::ElementsAre("a/x.jpg", "b/y.jpg", "c/z.jpg"));
}

TEST(PhotoFilesTest, FollowsLinksButNotInCirclesAndKeepsBrokenOnes) {
  const test::TempDir dir;
  dir.Write("elsewhere/x.jpg", "");
  dir.Write("top/a.jpg", "");
  std::filesystem::create_symlink("../elsewhere", dir / "top/link");
  std::filesystem::create_symlink("../top", dir / "elsewhere/back");
  std::filesystem::create_symlink("gone.jpg", dir / "top/broken.jpg");
  std::filesystem::create_symlink("self.jpg", dir / "top/self.jpg");
  EXPECT_THAT(Walked(dir / "top"),
              testing::ElementsAre("a.jpg", "broken.jpg", "link/x.jpg", "self.jpg"));
}

TEST(PhotoFilesTest, ReportsAFolderThatCannotBeListed) {
  const test::TempDir dir;
  EXPECT_THAT(Walked(dir / "none"), testing::ElementsAre(testing::HasSubstr("cannot list")));
}

}  // namespace
}  // namespace semscene
