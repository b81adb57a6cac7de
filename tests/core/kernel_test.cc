// Every expected value here is worked out on paper.

#include "core/kernel/database.h"
#include "support/files.h"

namespace semscene {
namespace {

Description Made(std::vector<int8_t> visual, std::vector<float> concepts,
                 std::vector<Relation> relations) {
  return {.visual = {std::move(visual), 0.5F},
          .objects = {std::move(concepts), std::move(relations)}};
}

Similarity Between(const Description& a, const Description& b, const v1::Kernel& kernel = {}) {
  const DescriptionDatabase database({&a, 1}, kernel);
  return database.Compare(b, database.all_rows())[0];
}

const Description& Beach() {
  static const Description beach =
      Made({6, 8, 0}, {0.5F, 0.3F, 0.2F, 0}, {Relation::Above(0, 1), Relation::Beside(1, 2)});
  return beach;
}

const Description& Lake() {
  static const Description lake =
      Made({0, 8, 6}, {0.2F, 0.4F, 0.005F, 0.395F},
           {Relation::Above(0, 1), Relation::Above(0, 3), Relation::Beside(1, 3)});
  return lake;
}

TEST(KernelTest, GivesTheThreeSimilarities) {
  const Similarity similarity = Between(Beach(), Lake());
  EXPECT_FLOAT_EQ(similarity.visual, (1 + 64.0 / 100) / 2);
  EXPECT_FLOAT_EQ(similarity.concepts, (0.2 + 0.3 + 0.005) / (0.5 + 0.4 + 0.2 + 0.395));
  EXPECT_FLOAT_EQ(similarity.relations, 1.0 / 4);
}

TEST(KernelTest, HasThePapersDistanceAndUnweightedConcepts) {
  v1::Kernel kernel;
  kernel.set_visual_by_distance(true);
  kernel.set_unweighted_concepts(true);
  const Similarity similarity = Between(Beach(), Lake(), kernel);
  EXPECT_NEAR(similarity.visual, 1 / (1 + std::sqrt(3 * 3 + 3 * 3)), 1e-6);
  EXPECT_FLOAT_EQ(similarity.concepts, 2.0 / 4);  // A share of 0.5% is absent.
  EXPECT_FLOAT_EQ(Between(Lake(), Lake(), kernel).visual, 1);
}

TEST(KernelTest, TwoEmptySetsAreAlikeAndAnEmptyOneIsUnlikeAnyOther) {
  const Description empty = Made({-6, -8, 0}, {0, 0, 0, 0}, {});
  EXPECT_THAT(Between(empty, empty), testing::FieldsAre(1, 1, 1));
  EXPECT_THAT(Between(empty, Beach()), testing::FieldsAre(0, 0, 0));
}

TEST(KernelTest, WeighsTheSimilaritiesUnderAnExponential) {
  v1::Kernel kernel;
  kernel.set_visual_weight(0.5);
  kernel.set_concept_weight(0.3);
  kernel.set_relation_weight(0.2);
  kernel.set_sigma_squared(0.25);
  EXPECT_NEAR(KernelValue({0.8, 0.5, 0.25}, kernel), std::exp(-(1 - 0.6) / 0.25), 1e-6);
  EXPECT_FLOAT_EQ(KernelValue({1, 1, 1}, kernel), 1);
}

TEST(KernelTest, RefusesDescriptionsOfOtherLengths) {
  EXPECT_THAT([] { Between(Beach(), Made({1}, {1, 0, 0, 0}, {})); }, test::FailsWith("1 elements"));
  EXPECT_THAT([] { Between(Beach(), Made({1, 2, 3}, {1}, {})); }, test::FailsWith("1 concepts"));
}

}  // namespace
}  // namespace semscene
