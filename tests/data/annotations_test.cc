#include "data/annotated.h"

namespace semscene::test {
namespace {

using AnnotationsTest = AnnotatedTest;
using testing::HasSubstr;

TEST_F(AnnotationsTest, PairsByNameOrByTheNameInside) {
  dir_.Write("notes/A.JSON", AllOf("a", "b.jpg"));
  dir_.Write("notes/deep/b.jpg.json", AllOf("b"));
  dir_.Write("notes/17.json", AllOf("c", R"(C:\\Users\\me\\c.jpg)"));
  dir_.Write("notes/.hidden/d.json", AllOf("d"));
  dir_.Write("notes/settings.json", "{}");
  Open({"a.JPG", "b.jpg", "c.jpg", "d.jpg"});
  EXPECT_EQ(MaskText("a.JPG") + MaskText("b.jpg") + MaskText("c.jpg"), "aabbcc");
  EXPECT_EQ(MaskText("d.jpg"), "none");
  EXPECT_EQ(NotesText(), "");
}

TEST_F(AnnotationsTest, FoldersTellRepeatedNamesApart) {
  dir_.Write("notes/coast/1.json", AllOf("c"));
  dir_.Write("notes/wood/1.json", AllOf("w"));
  dir_.Write("notes/wood/2.json", AllOf("x"));
  Open({"p/coast/1.jpg", "p/wood/1.jpg", "p/street/1.jpg", "p/coast/2.jpg"});
  EXPECT_EQ(MaskText("p/coast/1.jpg") + MaskText("p/wood/1.jpg"), "ccww");
  EXPECT_EQ(MaskText("p/street/1.jpg"), "none");
  EXPECT_EQ(MaskText("p/coast/2.jpg"), "none");
}

TEST_F(AnnotationsTest, APairingInDoubtIsAnError) {
  dir_.Write("notes/1.json", AllOf("c"));
  EXPECT_THAT([&] { Open({"coast/1.jpg", "wood/1.jpg"}); }, FailsWith("1.json belongs to"));
  dir_.Write("notes/ann/2.json", AllOf("a"));
  dir_.Write("notes/bob/2.json", AllOf("b"));
  EXPECT_THAT([&] { Open({"2.jpg"}); }, FailsWith("2.json annotates"));
  EXPECT_THAT([&] { Open({"3.jpg"}); }, FailsWith("no annotation here belongs to a photo"));
  EXPECT_THAT([&] { Open({"3.jpg"}, "", "absent"); }, FailsWith("no such file or folder"));
}

TEST_F(AnnotationsTest, AFileBesideAPhotoIsThatPhotosAlone) {
  for (const char* photo : {"train/coast/1.jpg", "test/coast/1.jpg", "test/coast/2.png"}) {
    dir_.Write(photo, "");
  }
  dir_.Write("train/coast/1.json", AllOf("a", "1.jpg"));
  dir_.Write("test/coast/2.json", AllOf("b", "2.png"));
  Open({"test/coast/1.jpg", "test/coast/2.png"}, "", ".");
  EXPECT_EQ(MaskText("test/coast/1.jpg"), "none");
  EXPECT_EQ(MaskText("test/coast/2.png"), "bb");
}

TEST_F(AnnotationsTest, ADamagedFileCostsOnlyItself) {
  for (const char* name : {"a", "b", "c", "d", "e"}) {
    dir_.Write(fmt::format("notes/{}.json", name), AllOf("sky"));
  }
  dir_.Write("notes/f.json", AllOf("sky").substr(0, 30));
  dir_.Write("notes/g.xml", "<annotation>\n<object>");
  dir_.Write("e.jpg", ColourPng({0}));
  Open({"a.jpg", "b.jpg", "c.jpg", "d.jpg", "e.jpg", "f.jpg", "g.jpg"});
  EXPECT_EQ(MaskText("a.jpg"), "ss");
  EXPECT_EQ(MaskText("e.jpg", {1, 1}), ".");
  EXPECT_EQ(MaskText("f.jpg"), "none");
  EXPECT_THAT(NotesText(), HasSubstr("not the shape of its photo"));
  EXPECT_THAT(NotesText(), HasSubstr("f.json: it is not valid JSON"));
  EXPECT_THAT(NotesText(), testing::ContainsRegex("g.xml: it is not valid XML .* line 2"));
}

TEST_F(AnnotationsTest, AVocabularyThatFitsFewMasksIsAnError) {
  dir_.Write("notes/a.png", ColourPng({0x010101}));
  dir_.Write("notes/b.png", ColourPng({0x090909}));
  dir_.Write("notes/c.png", ColourPng({0x090909}));
  EXPECT_THAT([&] { Open({"a.jpg", "b.jpg", "c.jpg"}, "id,label,concept\n1,sky,sky"); },
              FailsWith("b.png: the mask has pixels of value 9"));
  EXPECT_THAT([&] { Open({"a.jpg"}); }, FailsWith("give --vocabulary"));
}

TEST_F(AnnotationsTest, MapsLabelsWhateverTheirCaseAndListsTheRest) {
  dir_.Write("notes/a.json", AllOf("  ÉTANG_gelé"));
  dir_.Write("notes/b.json", AllOf("Water"));
  dir_.Write("notes/c.json", AllOf("kite"));
  dir_.Write("notes/d.json", AllOf("Kite "));
  dir_.Write("notes/e.json", AllOf("blur"));
  Open({"a.jpg", "b.jpg", "c.jpg", "d.jpg", "e.jpg"}, "label,concept\nétang gelé,water\nblur,");
  EXPECT_EQ(MaskText("a.jpg") + MaskText("b.jpg") + MaskText("c.jpg"), "wwww..");
  EXPECT_THAT(NotesText(), testing::EndsWith("left unlabelled: Kite (2)\n"));
}

TEST_F(AnnotationsTest, KeepsTheCommonestLabelsWhenThereAreTooMany) {
  std::vector<std::string> photos;
  for (int i = 0; i < 258; ++i) {
    dir_.Write(fmt::format("notes/{}.json", i), AllOf(i < 2 ? "z" : fmt::format("n{:03}", i)));
    photos.push_back(fmt::format("{}.jpg", i));
  }
  Open(photos);
  EXPECT_EQ(annotations_->vocabulary().concepts_size(), kMaxConcepts);
  EXPECT_EQ(MaskText("0.jpg"), "zz");
  EXPECT_THAT(NotesText(), HasSubstr("the rest: n256 (1), n257 (1)"));
}

TEST_F(AnnotationsTest, VocMasksNeedNoVocabularyAndWinOverItsBoxes) {
  dir_.Write("notes/SegmentationClass/a.png", ColourPng({0, 0xc08080, 0x808080, 0xe0e0c0}));
  dir_.Write("notes/SegmentationObject/a.png", ColourPng({0, 0x800000, 0x008000, 0xe0e0c0}));
  for (const char* file : {"notes/Annotations/a.xml", "notes/Annotations/b.xml"}) {
    dir_.Write(file, R"(<annotation><size><width>2</width><height>1</height></size><object>
        <name>dog</name><bndbox><xmin>1</xmin><ymin>0</ymin><xmax>2</xmax><ymax>1</ymax></bndbox>
        </object></annotation>)");
  }
  Open({"a.jpg", "b.jpg"});
  EXPECT_THAT(annotations_->vocabulary().concepts(), testing::ElementsAre("car", "dog", "person"));
  EXPECT_EQ(MaskText("a.jpg", {4, 1}), ".pc.");
  EXPECT_EQ(MaskText("b.jpg"), ".d");
  EXPECT_THAT(NotesText(), HasSubstr("Pascal VOC's colours"));
}

TEST_F(AnnotationsTest, AnExportsOwnNamesWinOverAnotherNumbering) {
  dir_.Write("notes/class_names.txt", "\xef\xbb\xbf_background_\r\nsea\r\nsky\r\n");
  dir_.Write("notes/masks/a_mask.png", ColourPng({0x010101, 0x020202, 0}));
  Open({"a.jpg"});
  EXPECT_THAT(annotations_->vocabulary().concepts(), testing::ElementsAre("sea", "sky"));
  Open({"a.jpg"}, "id,label,concept\n1,sky,air\n2,sea,water");
  EXPECT_EQ(MaskText("a.jpg", {3, 1}), "wa.");
  Open({"a.jpg"}, "id,label,concept\n1,ocean,water\n2,sky,air");
  EXPECT_EQ(MaskText("a.jpg", {3, 1}), "wa.");
}

}  // namespace
}  // namespace semscene::test
