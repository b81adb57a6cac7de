#include "trainer/fit/familiarity.h"

#include <algorithm>
#include <random>

#include "support/files.h"

namespace semscene {
namespace {

constexpr float kMeanCosine = 0.7F;
constexpr float kCosineDeviation = 0.05F;

// Fits the thresholds to nearest-neighbor cosines from one normal distribution, except that those
// of class 0 are `outlier_offset` lower.
v1::Model FitThresholds(int class_count, int class_size, float outlier_offset) {
  std::mt19937 random(1);
  std::normal_distribution<float> distribution(kMeanCosine, kCosineDeviation);
  Labels labels{.classes = class_count};
  v1::Model model;
  for (int row = 0; row < class_count * class_size; ++row) {
    const int class_id = row / class_size;
    labels.class_of.push_back(class_id);
    labels.group_of.push_back(row);
    model.add_images()->set_thumbnail_cosine(distribution(random) -
                                             (class_id == 0 ? outlier_offset : 0));
  }
  // Identical embeddings have a cosine of 1, so each thumbnail cosine is the lower one.
  const std::vector<Description> descriptions(labels.size(), {.embedding = {{1}, 1}});
  FitFamiliarity(descriptions, labels, {}, {}, model);
  return model;
}

TEST(FamiliarityTest, SamplingNoiseRarelyLowersAClassThreshold) {
  const v1::Model model = FitThresholds(365, 5, 0);
  EXPECT_LE(std::ranges::count_if(model.class_leniency(), [](float value) { return value > 0; }),
            10);
  EXPECT_NEAR(model.familiar_cosine(), kMeanCosine - 2.58 * kCosineDeviation, 0.015);
}

TEST(FamiliarityTest, OutlyingClassKeepsItsOwnThreshold) {
  const v1::Model model = FitThresholds(365, 5, 0.3F);
  EXPECT_NEAR(model.familiar_cosine() - model.class_leniency(0),
              kMeanCosine - 0.3 - 1.3 * kCosineDeviation, kCosineDeviation);
}

TEST(FamiliarityTest, SampleGrowsWithTheClassCount) {
  EXPECT_EQ(GetThumbnailSampleSize(6), 2000);
  EXPECT_EQ(GetThumbnailSampleSize(365), 365 * 30);
}

}  // namespace
}  // namespace semscene
