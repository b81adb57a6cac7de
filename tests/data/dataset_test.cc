#include "trainer/data/dataset.h"

#include "core/image/encode.h"
#include "support/files.h"
#include "support/pictures.h"
#include "trainer/data/photo_reader.h"

namespace semscene::test {
namespace {

class DatasetTest : public testing::Test {
 protected:
  void Touch(std::initializer_list<const char*> names) {
    for (const char* name : names) dir_.Write(name, "");
  }

  // Such as "coast: a.jpg; wood: b.jpg; ".
  std::string Read(std::initializer_list<const char*> names) {
    std::vector<std::filesystem::path> sources;
    for (const char* name : names) sources.push_back(dir_ / name);
    const Dataset dataset = ReadDataset(sources);
    std::string text;
    for (const LabelledPhoto& photo : dataset.photos) {
      text += fmt::format("{}: {}; ", dataset.classes[photo.class_id],
                          photo.path.lexically_relative(dir_.path()).string());
    }
    return text;
  }

  std::string ReadCsv(const std::string& text) {
    Touch({"p/a.jpg", "p/b.jpg"});
    dir_.Write("labels.csv", text);
    return Read({"labels.csv"});
  }

  TempDir dir_;
};

TEST_F(DatasetTest, JoinsFoldersAndPassesOverOtherFiles) {
  Touch({"x/wood/2019/b.JPG", "x/coast/a.png", "x/coast/a.json", "x/coast/._a.png", "x/.git/c.jpg",
         "x/README.md", "y/coast/c.heic"});
  EXPECT_EQ(Read({"x", "y/"}),
            "coast: x/coast/a.png; coast: y/coast/c.heic; wood: x/wood/2019/b.JPG; ");
}

TEST_F(DatasetTest, AMaskBesideItsPhotoIsNoPhoto) {
  const Picture picture = ScenePicture(0, 0);
  Touch({"x/bay/a.jpg", "x/bay/c.jpg"});
  for (const char* name : {"x/bay/b.png", "x/bay/c.png"})
    dir_.Write(name, EncodePng(picture.photo));
  for (const char* name : {"x/bay/a.png", "x/bay/b_mask.png", "x/bay/d.png"}) {
    dir_.Write(name, EncodePng(picture.mask));
  }
  EXPECT_EQ(
      Read({"x"}),
      "bay: x/bay/a.jpg; bay: x/bay/b.png; bay: x/bay/c.jpg; bay: x/bay/c.png; bay: x/bay/d.png; ");
}

TEST_F(DatasetTest, SaysWhatToDoAboutAWrongLayout) {
  Touch({"flat/a.jpg", "bare/notes.txt", "loose/a.jpg", "loose/coast/b.jpg", "empty/coast/a.txt",
         "split/train/coast/a.jpg", "split/val/coast/b.jpg", "both/images/a.jpg",
         "both/masks/a.png", "none/(none)/a.jpg", "labels.xlsx"});
  for (const auto& [name, advice] :
       std::map<const char*, std::string>{{"flat", "photos but no class folders"},
                                          {"bare", "no photos and no class folders"},
                                          {"loose", "a.jpg: this photo is in no class folder"},
                                          {"empty", "\"coast\" has no photos"},
                                          {"split", "dataset splits"},
                                          {"both", "hold photos and annotations"},
                                          {"none", "cannot be the name of a class"},
                                          {"labels.xlsx", "nor a .csv"},
                                          {"absent", "absent: no such file"}}) {
    EXPECT_THAT([&] { Read({name}); }, FailsWith(advice));
  }
}

TEST_F(DatasetTest, ReadsLabelsHoweverASpreadsheetSavedThem) {
  for (const std::string& text : std::vector<std::string>{
           "path,label\np/a.jpg,coast\np/b.jpg,wood\n", "p/a.jpg,coast\np/b.jpg,wood",
           "\ufeffClass;Notes;File Name\r\ncoast;\"a;b\";p\\a.jpg\r\n;;\r\nwood;;.\\p\\b.jpg\r\n",
           "My photos\n\npath\tlabel\n p/a.jpg \tcoast\u00a0\np/b.jpg\twood\np/a.jpg\tCoast",
           "sep=,\rpath,label,\r" + (dir_ / "p/a.jpg").string() + ",coast,\rp/b.jpg,wood,"}) {
    EXPECT_EQ(ReadCsv(text), "coast: p/a.jpg; wood: p/b.jpg; ") << text;
  }
}

TEST_F(DatasetTest, DecodesUtf16AndWindows1252) {
  Touch({"p/é.jpg"});
  std::string little_endian;
  std::string big_endian;
  for (const char16_t unit : std::u16string(u"\ufeffpath\tlabel\r\np/é.jpg\tcœur 🌊\r\n")) {
    const std::string bytes{static_cast<char>(unit), static_cast<char>(unit >> 8)};
    little_endian += bytes;
    big_endian.append(bytes.rbegin(), bytes.rend());
  }
  EXPECT_EQ(ReadCsv(little_endian), "cœur 🌊: p/é.jpg; ");
  EXPECT_EQ(ReadCsv(big_endian), "cœur 🌊: p/é.jpg; ");
  EXPECT_THAT([&] { ReadCsv(little_endian + "x"); }, FailsWith("line 3 is not UTF-8 or UTF-16"));
  EXPECT_EQ(ReadCsv("path;label\r\np/\xe9.jpg;c\x9cur\r\n"), "cœur: p/é.jpg; ");
  EXPECT_THAT(ReadDataset(std::vector{dir_ / "labels.csv"}).notes,
              testing::ElementsAre(testing::HasSubstr("read as Windows-1252")));
}

TEST_F(DatasetTest, QuotedPathKeepsItsSpaces) {
  Touch({" lead.jpg", "lead.jpg", " only.jpg"});
  EXPECT_EQ(ReadCsv("path,label\n\" lead.jpg\",coast\nlead.jpg,wood"),
            "coast:  lead.jpg; wood: lead.jpg; ");
  EXPECT_EQ(ReadCsv("\"p/a.jpg \",\" coast\"\n only.jpg,wood\n\" \",\" \""),
            "coast: p/a.jpg; wood:  only.jpg; ");
}

TEST_F(DatasetTest, ResolvesEitherUnicodeNormalizationInEachComponent) {
  Touch({"fore\u0302t/\u00e9t\u00e9/ne\u0301.jpg", "for\u00eat/other.jpg"});
  for (const std::string path :
       {"for\u00eat/\u00e9t\u00e9/n\u00e9.jpg", "fore\u0302t/e\u0301te\u0301/ne\u0301.jpg"}) {
    for (const std::string& prefix : {std::string(), (dir_ / "").string()}) {
      EXPECT_EQ(ReadCsv(prefix + path + ",wood"), "wood: fore\u0302t/\u00e9t\u00e9/ne\u0301.jpg; ");
    }
  }
  EXPECT_THAT([&] { ReadCsv("for\u00eat/other.jpg,a\nfore\u0302t/other.jpg,b"); },
              FailsWith("rows 1 and 2 label"));
  Touch({"\u00e9e\u0301.jpg", "e\u0301\u00e9.jpg"});
  EXPECT_THAT([&] { ReadCsv("\u00e9\u00e9.jpg,wood"); }, FailsWith("Unicode normalization"));
}

TEST_F(DatasetTest, SpellingsOfALabelAreOneClass) {
  EXPECT_EQ(ReadCsv("path,label\np/a.jpg,Sea_view\np/b.jpg,sea view\ngone.jpg,sea view"),
            "sea view: gone.jpg; sea view: p/a.jpg; sea view: p/b.jpg; ");
  EXPECT_EQ(ReadCsv("path,label\np/a.jpg,-1\np/b.jpg,1"), "-1: p/a.jpg; 1: p/b.jpg; ");
  Touch({"x/Coast/c.jpg"});
  dir_.Write("more.csv", "p/a.jpg,coast");
  EXPECT_EQ(Read({"more.csv", "x"}), "Coast: x/Coast/c.jpg; Coast: p/a.jpg; ");
}

TEST_F(DatasetTest, NamesTheRowThatIsWrong) {
  for (const auto& [text, cause] : std::map<std::string, std::string>{
           {"path,label\np/a.jpg,coast\np/b.jpg,", "row 3 has no label"},
           {"path,label\np/a.jpg,coast\np/b.jpg,(none)", "(none), which is no class"},
           {"path,label\n,coast", "row 2 has no path"},
           {"path,label\np/a.jpg,coast\n./p/a.jpg,wood", "rows 2 and 3 label p/a.jpg"},
           {"path,label\np/a.jpg,sea, open", "row 2 has more cells"},
           {"path,label\np/a.jpg,\"coast\np/b.jpg,wood", "quote left open"},
           {"path,label,label\np/a.jpg,coast,wood", "two columns named"},
           {"path,label\nq/a.jpg,coast", "none of its photos is there"},
           {"path,label\n", "lists no photos"},
           {"path,label\np/a.jpg,\xec\xee\xf0\xe5", "line 2 is not UTF-8"},  // Windows-1251.
           {"path,label\np/a.jpg,côte\np/b.jpg,c\xf4te", "line 3 is not UTF-8"},
           {"path,label\np/a.jpg,c\x8fte", "line 2 is not UTF-8 or Windows-1252"},
           {std::string("p\0a\0t\0h\0", 8), "UTF-16 without a byte order mark"},
           {"one,two\np/a.jpg,coast", "\"path,label\""}}) {
    EXPECT_THAT([&] { ReadCsv(text); }, FailsWith(cause));
  }
}

TEST_F(DatasetTest, TheReaderListsUnreadablePhotosAndCarriesOn) {
  const std::vector paths = {dir_.Write("a.jpg", "text"), dir_.Write("b.jpg", SceneJpeg(0, 0)),
                             dir_ / "c.jpg"};
  PhotoReader reader(64, 2, {});
  std::vector<size_t> read;
  reader.Read("", paths, [&](const ReadPhoto& photo, int) { read.push_back(photo.index); });
  EXPECT_THAT(read, testing::ElementsAre(1));
  EXPECT_THAT(reader.Failures(), testing::ElementsAre(testing::HasSubstr("a.jpg: the file is text"),
                                                      testing::HasSubstr("c.jpg: ")));
}

}  // namespace
}  // namespace semscene::test
