#include "core/description/mask.h"
#include "support/files.h"
#include "trainer/data/vocabulary_file.h"

namespace semscene::test {
namespace {

// Such as "1 sea>water; ", for each label.
std::string VocabularyText(const std::string& csv) {
  const v1::Vocabulary vocabulary = ReadVocabulary(TempDir().Write("v.csv", csv));
  std::string text;
  for (const v1::VocabularyLabel& label : vocabulary.labels()) {
    const int value = label.mask_value();
    text += value < kColourMaskValue ? std::to_string(value)
                                     : fmt::format("#{:06x}", value - kColourMaskValue);
    text += fmt::format(" {}>{}; ", label.name(),
                        label.concept_id() < 0 ? "" : vocabulary.concepts(label.concept_id()));
  }
  return text;
}

TEST(VocabularyTest, ReadsItHoweverASpreadsheetSavedIt) {
  for (const char* csv :
       {"id,label,concept\n0,blur,\n1,sea,water\n2,river,water\n",
        "Concept;ID;Label\r\n;0;blur\r\nwater;1.0;sea\r\nWater ;2;\"river\"\r\n;;",
        "title\n\nid\tlabel\tconcept\n0\tblur\n1\tsea\twater\n02\triver\twater"}) {
    EXPECT_EQ(VocabularyText(csv), "0 blur>; 1 sea>water; 2 river>water; ") << csv;
  }
}

TEST(VocabularyTest, ALabelIsItsOwnConceptWithoutThatColumn) {
  EXPECT_EQ(VocabularyText("id,label\n3,sea"), "3 sea>sea; ");
  EXPECT_EQ(VocabularyText("name,r,g,b\nSky,128,192,255"), "-1 Sky>Sky; #80c0ff Sky>Sky; ");
}

TEST(VocabularyTest, NamesTheRowThatIsWrong) {
  for (const auto& [csv, cause] : std::map<std::string, std::string>{
           {"id,label,concept\n1.5,sea,water", "row 2: the id \"1.5\""},
           {"id,label,concept\n1,sea,water\n1,sky,air", "row 3: its id 1 already"},
           {"label,concept\nsea,water\nSEA,air", "row 3: the label \"SEA\" already"},
           {"label,concept,colour\nsea,water,blue", "the colour \"blue\""},
           {"label,concept,colour\nsea,water,1 2 256", "\"256\""},
           {"label,concept\nsea,", "names no concept"},
           {"", "no header"}}) {
    EXPECT_THAT([&] { VocabularyText(csv); }, FailsWith(cause));
  }
}

}  // namespace
}  // namespace semscene::test
