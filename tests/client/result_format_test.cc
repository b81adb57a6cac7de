#include "client/result_format.h"

#include "results.h"
#include "support/files.h"

namespace semscene::test {
namespace {

std::string TwoRows(ResultFormat format, const v1::ModelInfo& model) {
  return FormatHeader(format, model) + FormatRow(format, model, "a.jpg", AnswerOf(model)) +
         FormatRow(format, model, "b.jpg", FailureOf("cut, short"));
}

TEST(ResultFormatTest, Csv) {
  EXPECT_EQ(TwoRows(ResultFormat::kCsv, ModelWith()),
            "path,label,confidence,p_bay,p_meadow,error\n"
            "a.jpg,bay,0.7500,0.7500,0.2500,\n"
            "b.jpg,,,,,\"cut, short\"\n");
}

TEST(ResultFormatTest, JsonLines) {
  EXPECT_EQ(TwoRows(ResultFormat::kJsonLines, ModelWith()),
            R"({"path":"a.jpg","label":"bay","confidence":0.75,)"
            R"("probabilities":{"bay":0.75,"meadow":0.25},"scores":{"bay":1.0,"meadow":0.0},)"
            R"("model":"m","model_version":"v1"})"
            "\n"
            R"({"path":"b.jpg","error":"cut, short"})"
            "\n");
}

TEST(ResultFormatTest, TableLinesUpWideLetters) {
  EXPECT_EQ(TwoRows(ResultFormat::kTable, ModelWith({"海辺", "meadow"})),
            "label     海辺  meadow  path\n"
            "海辺     0.750   0.250  a.jpg\n"
            "(error)      -       -  b.jpg\n");
}

TEST(ResultFormatTest, TableOfManyClassesNamesTheLikeliestThree) {
  EXPECT_EQ(TwoRows(ResultFormat::kTable, ModelWith({"a", "b", "c", "d", "e", "f", "g", "h", "i"})),
            "label    path (likeliest classes)\n"
            "a        a.jpg (a 0.750, b 0.250, c 0.125)\n"
            "(error)  b.jpg\n");
}

TEST(ResultFormatTest, TableKeepsControlCharactersFromTheTerminal) {
  EXPECT_THAT(FormatRow(ResultFormat::kTable, ModelWith(), "\x1b[2J\n.jpg", FailureOf("x")),
              testing::EndsWith("\\x1b[2J\\x0a.jpg\n"));
}

TEST(ResultFormatTest, NoCsvCellIsAFormula) {
  const v1::ModelInfo model = ModelWith({"=bay", "b"});
  for (const std::string path : {"=1+1.jpg", "+a.jpg", "-a.jpg", "@a.jpg"}) {
    const std::string row = FormatRow(ResultFormat::kCsv, model, path, AnswerOf(model));
    EXPECT_THAT(row, testing::StartsWith("./" + path + ",'=bay,"));
    EXPECT_EQ(ParseRow(ResultFormat::kCsv, model, row)->label, "=bay");
  }
}

TEST(ResultFormatTest, AnyNameIsReadBackByteForByte) {
  const v1::ModelInfo model = ModelWith();
  for (const ResultFormat format : {ResultFormat::kCsv, ResultFormat::kJsonLines}) {
    for (const std::string& name : kAwkwardNames) {
      const ResultRow good =
          ParseRow(format, model, FormatRow(format, model, name, AnswerOf(model))).value();
      EXPECT_THAT(good, testing::FieldsAre(name, "bay", "", 0.75F));
      const ResultRow bad =
          ParseRow(format, model, FormatRow(format, model, name, FailureOf("\"no\""))).value();
      EXPECT_THAT(bad, testing::FieldsAre(name, "", "\"no\"", 0));
    }
    for (const char* other : {"\n", "a,b\n", "a\",b,1,1,0,\n", "[1]\n", "{\"path\":3}\n"}) {
      EXPECT_FALSE(ParseRow(format, model, other)) << other;
    }
  }
}

}  // namespace
}  // namespace semscene::test
