#include "client/photo_list.h"

#include <fcntl.h>

#include <algorithm>

#include "base/file.h"
#include "client/path_lines.h"
#include "results.h"
#include "support/files.h"

namespace semscene::test {
namespace {

using namespace std::string_literals;

std::vector<std::string> PathsIn(const std::string& list) {
  const TempDir dir;
  std::vector<std::string> paths;
  ReadPathList(Descriptor(dir.Write("list", list), O_RDONLY).get(), {},
               [&](const std::string& path) { paths.push_back(path); });
  return paths;
}

TEST(PathListTest, TakesListsAsPeopleSaveThem) {
  for (const std::string& list :
       {"a b\nc\n"s, "a b\nc"s, "\xef\xbb\xbf"s + "a b\r\n\r\nc \r\n", "a b\0c\0"s}) {
    EXPECT_THAT(PathsIn(list), testing::ElementsAre("a b", "c"));
  }
  EXPECT_THAT(PathsIn("two\nlines\0c"s), testing::ElementsAre("two\nlines", "c"));
  EXPECT_THAT(PathsIn(""), testing::IsEmpty());
}

TEST(PathListTest, AcceptsCarriageReturnsAndQuotes) {
  for (const char* list :
       {"a b\rc\r", "a b\rc", "a b\rc\n", "\"a b\"\r\n\"c\"", "'a b'\nc\n", "\"a b\"\r\"c\"\r"}) {
    EXPECT_THAT(PathsIn(list), testing::ElementsAre("a b", "c")) << list;
  }
  EXPECT_THAT(PathsIn(R"("6"" print")"
                      "\n"
                      R"('it'\''s')"),
              testing::ElementsAre("6\" print", "it's"));
}

TEST(PathListTest, AcceptsUtf16WithByteOrderMark) {
  // With five units to a line, one of the 64 KB reads ends inside a surrogate pair.
  std::u16string list = u"\ufeff";
  for (int i = 0; i < 40'000; ++i) list += u"a\U0001f30a\r\n";
  std::string little_endian;
  std::string big_endian;
  for (const char16_t unit : list) {
    little_endian += {static_cast<char>(unit), static_cast<char>(unit >> 8)};
    big_endian += {static_cast<char>(unit >> 8), static_cast<char>(unit)};
  }
  const std::vector<std::string> expected(40'000, "a\U0001f30a");
  EXPECT_EQ(PathsIn(little_endian), expected);
  EXPECT_EQ(PathsIn(big_endian), expected);
}

TEST(PathListTest, KeepsCarriageReturnThatIsPartOfAName) {
  const TempDir dir;
  const std::string path = dir.Write("a\rb.jpg", "");
  EXPECT_THAT(PathsIn(path + "\r\n"), testing::ElementsAre(path));
}

TEST(PathListTest, KeepsASpaceThatIsPartOfAName) {
  const TempDir dir;
  const std::string path = dir.Write("a.jpg ", "");
  EXPECT_THAT(PathsIn(path + "\n"), testing::ElementsAre(path));
}

TEST(PathListTest, JoinsLinesThatStraddleReads) {
  for (const char* line : {"p.jpeg\n", "p.jpeg\r"}) {
    std::string list;
    for (int i = 0; i < 30'000; ++i) list += line;
    EXPECT_EQ(PathsIn(list), std::vector<std::string>(30'000, "p.jpeg"));
  }
}

TEST(PathListTest, RefusesWhatIsNoList) {
  EXPECT_THAT([] { PathsIn("\xff\xfe\0\xdc\n\0"s); }, FailsWith("not valid UTF-16"));
  EXPECT_THAT([] { PathsIn("\xff\xd8\xff"); }, FailsWith("an image"));
  EXPECT_THAT([] { PathsIn(std::string(5000, 'a') + "\nb\n"); }, FailsWith("longer than any path"));
}

TEST(PhotoListTest, ListsAPhotoOnceHoweverItIsWritten) {
  const TempDir dir;
  const std::string a = dir.Write("in/a.jpg", "");
  const std::string b = dir.Write("in/b.jpg", "");
  PhotoList photos;
  photos.Skip(dir.Write("in/c.jpg", ""));
  EXPECT_THAT(Listed(photos, {a, dir / "in", dir / "in/./a.jpg", dir / "in/../in//b.jpg",
                              std::filesystem::relative(b)}),
              testing::ElementsAre(a, b));
}

TEST(PhotoListTest, ListsLinkedDirectoryOnceAcrossInputs) {
  const TempDir dir;
  const std::string photo = dir.Write("b/photo.jpg", "");
  create_directory(dir / "a");
  create_directory_symlink(dir / "b", dir / "a/link");
  PhotoList photos;
  EXPECT_THAT(Listed(photos, {dir / "a", dir / "b", dir / "a/link", dir / "a/link/photo.jpg"}),
              testing::ElementsAre(photo));
}

TEST(PhotoListTest, CountsEachSkippedFileOnceByExtension) {
  const TempDir dir;
  for (const char* name : {"a.jpg", "a.MOV", "sub/b.mov", "c", ".DS_Store", "@eaDir/a.jpg"}) {
    dir.Write(name, "");
  }
  PhotoList photos;
  Listed(photos, {dir.path(), dir / "sub"});
  using testing::Pair;
  EXPECT_THAT(photos.GetSkippedEntries(),
              testing::FieldsAre(testing::ElementsAre(Pair("", 1), Pair(".mov", 2)), 0, 1));
}

TEST(PhotoListTest, KeepsLongPathsThatDifferOnlyAtTheEnd) {
  const std::string stem = "/none/" + std::string(400, 'x');
  const std::vector<std::string> paths = {stem + "1", stem + "12", stem, "/n"};
  PhotoList photos;
  EXPECT_EQ(Listed(photos, paths), paths);
}

TEST(ShardTest, ShardsAreEvenAndCoverAJobOnceInAnyOrderAndUnderAnyMount) {
  std::vector<std::string> names;
  names.reserve(3000);
  for (int i = 0; i < 3000; ++i) names.push_back(fmt::format("IMG_{:04}.jpg", i));
  std::vector<std::string> all;
  for (size_t index = 0; index < 3; ++index) {
    std::vector<std::string> paths;
    paths.reserve(names.size());
    for (const std::string& name : names) paths.push_back(fmt::format("/mount{}/{}", index, name));
    if (index == 1) std::ranges::reverse(paths);
    PhotoList photos;
    const std::vector<std::string> part = Listed(photos, paths, {index, 3});
    EXPECT_NEAR(part.size(), 1000, 100);
    for (const std::string& path : part) all.push_back(std::filesystem::path(path).filename());
  }
  std::ranges::sort(all);
  EXPECT_EQ(all, names);
}

TEST(ShardTest, SpreadsFilesWithOneNameEquallyUnderAnyMountAndFormOfInput) {
  const TempDir dir;
  std::vector<std::string> directory_names;
  std::vector<std::string> selected_names;
  for (int i = 100; i < 300; ++i) directory_names.push_back(std::to_string(i));
  for (size_t index = 0; index < 3; ++index) {
    const std::filesystem::path mount = dir / fmt::format("mount{}", index);
    std::vector<std::string> inputs[3] = {{mount}, {}, {}};
    for (const std::string& name : directory_names) {
      inputs[1].push_back(mount / name);
      inputs[2].push_back(dir.Write(mount / name / "images/image.jpg", ""));
    }
    PhotoList photos;
    const std::vector<std::string> paths = Listed(photos, inputs[index], {index, 3});
    EXPECT_NEAR(paths.size(), 67, 20);
    for (const std::string& path : paths) {
      selected_names.push_back(*std::filesystem::path(path).lexically_relative(mount).begin());
    }
  }
  std::ranges::sort(selected_names);
  EXPECT_EQ(selected_names, directory_names);
}

TEST(ShardTest, CountsFromZero) {
  EXPECT_THAT(Shard::Parse("2/3"), testing::FieldsAre(2, 3));
  for (const char* text : {"3/3", "0/0", "-1/3", "1", "1/", "a/b", "1/2/3"}) {
    EXPECT_THAT([&] { Shard::Parse(text); }, FailsWith("from 0 to N-1")) << text;
  }
}

}  // namespace
}  // namespace semscene::test
