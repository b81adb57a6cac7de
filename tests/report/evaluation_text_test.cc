#include "report/evaluation_text.h"

#include <fmt/core.h>

#include "support/files.h"

namespace semscene {
namespace {

// Only the first class has photos: five are right, one is taken for the second, two for the third.
std::string TextForClasses(int classes) {
  v1::Evaluation evaluation;
  for (int id = 0; id < classes; ++id) evaluation.add_classes()->set_name(fmt::format("c{}", id));
  v1::ClassEvaluation& row = *evaluation.mutable_classes(0);
  row.set_photos(8);
  row.set_accuracy(0.625);
  row.set_precision(1);
  for (const int count : {5, 1, 2}) row.add_predicted(count);
  row.mutable_predicted()->Resize(classes, 0);
  return EvaluationText(evaluation);
}

TEST(EvaluationTextTest, ShowsTheMatrixOfAFewClasses) {
  EXPECT_THAT(TextForClasses(4), testing::ContainsRegex("c0 +8 +100.0% +62.5% +0 +5 +1 +2 +[.]\n"));
}

TEST(EvaluationTextTest, ShowsOnlyTheCommonestMistakeOfManyClasses) {
  EXPECT_THAT(TextForClasses(200), testing::ContainsRegex("62.5% +0 +c2 [(]2[)]\n"));
}

}  // namespace
}  // namespace semscene
