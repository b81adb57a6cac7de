#include "trainer/evaluation_summary.h"

#include <vector>

#include "support/files.h"

namespace semscene {
namespace {

v1::Evaluation SummaryOf(const std::vector<PhotoOutcome>& outcomes) {
  v1::Model model;
  for (const char* name : {"cat", "dog", "eel", "fox"}) model.add_classes(name);
  model.mutable_vocabulary()->add_concepts("fur");
  return SummariseOutcomes(model, outcomes);
}

PhotoOutcome Taken(int truth, int predicted, float confidence = 0.9F) {
  return {.path = "a.jpg", .truth = truth, .predicted = predicted, .confidence = confidence};
}

// Four cats, of which one is taken for a dog and one for an eel, and a dog.
v1::Evaluation CatsAndADog() {
  return SummaryOf({Taken(0, 0), Taken(0, 0), Taken(0, 1), Taken(0, 2), Taken(1, 1)});
}

TEST(EvaluationSummaryTest, ARowOfTheMatrixIsATrueClass) {
  const v1::Evaluation evaluation = CatsAndADog();
  EXPECT_EQ(evaluation.photos(), 5);
  EXPECT_THAT(evaluation.classes(0).predicted(), testing::ElementsAre(2, 1, 1, 0));
  EXPECT_THAT(evaluation.classes(1).predicted(), testing::ElementsAre(0, 1, 0, 0));
}

TEST(EvaluationSummaryTest, EachClassWithPhotosCountsTheSameInTheMean) {
  const v1::Evaluation evaluation = CatsAndADog();
  EXPECT_EQ(evaluation.classes(0).accuracy(), 0.5);
  EXPECT_EQ(evaluation.classes(1).accuracy(), 1);
  EXPECT_EQ(evaluation.mean_class_accuracy(), 0.75);
}

TEST(EvaluationSummaryTest, OnlyAClassThatWasNeverGivenHasNoPrecision) {
  const v1::Evaluation evaluation = CatsAndADog();
  EXPECT_EQ(evaluation.classes(0).precision(), 1);
  EXPECT_EQ(evaluation.classes(1).precision(), 0.5);
  EXPECT_TRUE(evaluation.classes(2).has_precision());
  EXPECT_EQ(evaluation.classes(2).precision(), 0);
  EXPECT_FALSE(evaluation.classes(3).has_precision());
}

TEST(EvaluationSummaryTest, CalibrationErrorWeighsEachBinsGapByItsPhotos) {
  // The last bin is 99% confident and half right; the eighth is 50% confident and right.
  const v1::Evaluation evaluation =
      SummaryOf({Taken(0, 0, 1), Taken(0, 1, 0.98F), Taken(1, 1, 0.5F)});
  EXPECT_NEAR(evaluation.calibration_error(), (2 * 0.49 + 0.5) / 3, 1e-6);
  ASSERT_EQ(evaluation.calibration_size(), 15);
  EXPECT_EQ(evaluation.calibration(14).photos(), 2);
  EXPECT_NEAR(evaluation.calibration(14).confidence(), 0.99, 1e-6);
  EXPECT_EQ(evaluation.calibration(14).accuracy(), 0.5);
  EXPECT_EQ(evaluation.calibration(7).photos(), 1);
  EXPECT_EQ(evaluation.calibration(0).photos(), 0);
}

TEST(EvaluationSummaryTest, ErrorsCancelWithinABin) {
  const PhotoOutcome right = Taken(0, 0, 0.75F);
  EXPECT_EQ(SummaryOf({right, right, right, Taken(1, 0, 0.75F)}).calibration_error(), 0);
}

TEST(EvaluationSummaryTest, APhotoLabelledNoneStillCountsByItsTopClass) {
  PhotoOutcome strange = Taken(1, 1);
  strange.familiar = false;
  const v1::Evaluation evaluation = SummaryOf({strange, Taken(0, 0), Taken(1, 1), Taken(1, 1)});
  EXPECT_EQ(evaluation.none_share(), 0.25);
  EXPECT_EQ(evaluation.classes(1).none(), 1);
  EXPECT_EQ(evaluation.mean_class_accuracy(), 1);
}

TEST(EvaluationSummaryTest, PixelsArePooledOverPhotos) {
  std::vector<PhotoOutcome> outcomes(2, Taken(0, 0));
  outcomes[0].pixels = {.labelled = 3'000'000'000, .right = 3'000'000'000};
  outcomes[1].pixels = {.labelled = 1'000'000'000, .right = 0};
  EXPECT_EQ(SummaryOf(outcomes).pixel_accuracy(), 0.75);
}

TEST(EvaluationSummaryTest, ListsTheMostConfidentMistakesAndCountsTheRest) {
  std::vector<PhotoOutcome> outcomes(100, Taken(0, 1, 0.6F));
  outcomes[3] = Taken(0, 0, 1);
  outcomes[70] = {.path = "caf\xe9.jpg",
                  .truth = 2,
                  .predicted = 3,
                  .confidence = 0.8F,
                  .true_probability = 0.1F,
                  .map = {1, 2, {0, kUnlabelled}}};
  const v1::Evaluation evaluation = SummaryOf(outcomes);
  EXPECT_EQ(evaluation.mistakes(), 99);
  ASSERT_EQ(evaluation.worst_mistakes_size(), kMistakesListed);
  const v1::Mistake& worst = evaluation.worst_mistakes(0);
  EXPECT_EQ(worst.path(), "caf\\xe9.jpg");
  EXPECT_EQ(worst.true_class(), "eel");
  EXPECT_EQ(worst.top_class(), "fox");
  EXPECT_EQ(worst.true_probability(), 0.1F);
  EXPECT_EQ(worst.concept_map().cols(), 2);
}

}  // namespace
}  // namespace semscene
