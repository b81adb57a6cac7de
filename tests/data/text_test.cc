#include "base/text.h"

#include <gtest/gtest.h>

namespace semscene {
namespace {

TEST(TextTest, TrimsEveryKindOfSpace) {
  EXPECT_EQ(Trimmed("\u00a0 \ta b\r\n"), "a b");
  EXPECT_EQ(Trimmed(" \u3000"), "");
  EXPECT_EQ(TidyName(" a \n\u00a0b  à "), "a b à");
  EXPECT_EQ(TidyName("Co\u0302te \xe9"), "Co\u0302te \xe9");
  EXPECT_EQ(TidyName("Co\u0302te"), "C\u00f4te");
}

TEST(TextTest, FoldsSpellingsOfOneName) {
  EXPECT_EQ(FoldedName(" Potted_ PLANT"), "potted plant");
  EXPECT_EQ(FoldedName("STRASSE"), FoldedName("Straße"));
  EXPECT_EQ(FoldedName("CO\u0302TE"), "côte");
  EXPECT_EQ(FoldedName("sea\u200b"), "sea");
  EXPECT_EQ(FoldedName(std::string_view("Sea.\0", 5)), "sea");
}

TEST(TextTest, KeepsDifferentNamesApart) {
  EXPECT_NE(FoldedName("A-"), FoldedName("A"));
  EXPECT_NE(FoldedName("côte"), FoldedName("cote"));
  EXPECT_NE(FoldedName("\xe9"), FoldedName("\xe8"));
  EXPECT_NE(FoldedName(std::string_view("a\0b", 3)), FoldedName("a"));
}

TEST(TextTest, PrintableTextIsOneLineOfUtf8) {
  EXPECT_EQ(Printable("côte 海"), "côte 海");
  EXPECT_EQ(Printable("a\n\x1b[2J\xff\u009b"), R"(a\x0a\x1b[2J\xff\xc2\x9b)");
  EXPECT_FALSE(IsUtf8("\xed\xa0\x80"));
  EXPECT_EQ(DisplayWidth("é海"), 3);
}

}  // namespace
}  // namespace semscene
