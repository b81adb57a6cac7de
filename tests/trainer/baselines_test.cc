#include "trainer/compare/baselines.h"

#include <random>

#include "support/files.h"
#include "trainer/compare/results.h"
#include "trainer/compare/semantic.h"

namespace semscene {
namespace {

Labels Alternating(int photos) {
  Labels labels{.classes = 2};
  for (int i = 0; i < photos; ++i) {
    labels.class_of.push_back(i % 2);
    labels.group_of.push_back(i);
  }
  return labels;
}

double ShareRight(const Guesses& guesses, const Split& split) {
  double right = 0;
  for (size_t i = 0; i < guesses.size(); ++i) right += guesses[i] + split.test[i] % 2 != 1 ? 1 : 0;
  return right / split.test.size();
}

TEST(SplitTest, PartsThePhotosWithTheSameNumberOfEachClass) {
  const Split split = RandomSplit(Alternating(21), 4, 7);
  EXPECT_THAT(split.labels.ClassSizes(), testing::ElementsAre(4, 4));
  std::set<uint32_t> all(split.train.begin(), split.train.end());
  all.insert(split.test.begin(), split.test.end());
  EXPECT_EQ(split.test.size(), 13);
  EXPECT_EQ(all.size(), 21);
  EXPECT_NE(RandomSplit(Alternating(21), 4, 8).train, split.train);
}

TEST(SplitTest, KeepsEachGroupOnOneSide) {
  Labels labels = Alternating(40);
  for (int& group : labels.group_of) group /= 5;  // Each group has both classes.
  for (int seed = 0; seed < 20; ++seed) {
    const Split split = RandomSplit(labels, 13, seed);
    const Labels test_labels = labels.Subset(split.test);
    EXPECT_THAT(split.labels.ClassSizes(), testing::ElementsAre(13, 13));
    EXPECT_THAT(test_labels.ClassSizes(), testing::Each(testing::Gt(0)));
    EXPECT_THAT(test_labels.group_of,
                testing::Each(testing::Not(testing::AnyOfArray(split.labels.group_of))));
  }
}

TEST(SplitTest, IsABalancedSampleWithoutGroups) {
  EXPECT_EQ(RandomSplit(Alternating(21), 9, 7).train, BalancedSample(Alternating(21), 18, 7));
}

TEST(BaselinesTest, OnlyTheRbfSvmsLearnARing) {
  Vectors rings;
  Vectors sides;
  for (int i = 0; i < 200; ++i) {
    const float radius = 1 + i % 2;
    rings.push_back({radius * std::cos(i * 1.0F), radius * std::sin(i * 1.0F)});
    sides.push_back({radius + 0.3F * std::cos(i * 1.0F) - 1.2F, std::sin(i * 1.0F)});
  }
  const Split split = RandomSplit(Alternating(200), 40, 1);
  EXPECT_EQ(ShareRight(GuessByRbfSvms(rings, split), split), 1);
  EXPECT_LT(ShareRight(GuessByLinearClassifier(rings, split), split), 0.75);
  EXPECT_EQ(ShareRight(GuessByLinearClassifier(sides, split), split), 1);
}

TEST(BaselinesTest, TheBayesianNetworkTellsScenesApartByRelationsAlone) {
  std::vector<Objects> objects(20, {{0.5F, 0.5F}, {Relation::Above(0, 1)}});
  for (int i = 1; i < 20; i += 2) objects[i].relations = {Relation::Above(1, 0)};
  const Split split = RandomSplit(Alternating(20), 5, 1);
  EXPECT_EQ(ShareRight(GuessByBayesianNetwork(objects, split), split), 1);
}

TEST(BaselinesTest, EachBlockCountsForItsLeadingConceptOnly) {
  ConceptMap mask{100, 100, std::vector<uint8_t>(10'000, 1)};
  std::fill_n(mask.cells.begin(), 3400, 0);
  EXPECT_THAT(ConceptOccurrences(mask, 3), testing::ElementsAre(0.3F, 0.7F, 0));
}

TEST(DescribeForSplitTest, NothingIsFittedOnTheTestPhotos) {
  std::mt19937 random;
  const auto noise = [&](size_t count) {
    std::vector<float> values(count);
    for (float& value : values) value = random() % 100 / 100.0F;
    return values;
  };
  EncodedSet set{.layout = {.maps = {{2, 2, 2}}, .embedding = 2}, .concepts = 2};
  const auto targets = [&](uint8_t id) { return HeadTargets({1, 1, {id}}, set.layout, 2); };
  std::vector<Features> features(12);
  for (Features& photo : features) {
    photo = {{noise(8)}, noise(2)};
    set.pooled.push_back(noise(8));
    set.examples.push_back({&photo, targets(random() % 2)});
  }
  const Split split = RandomSplit(Alternating(12), 3, 1);
  const std::vector<Description> before = DescribeForSplit(set, split);
  for (const uint32_t row : split.test) {
    features[row] = {{noise(8)}, noise(2)};
    set.pooled[row] = noise(8);
    set.examples[row].shares = targets(1);
  }
  const std::vector<Description> after = DescribeForSplit(set, split);
  for (const uint32_t row : split.train) {
    EXPECT_EQ(after[row].visual, before[row].visual);
    EXPECT_EQ(after[row].objects.concepts, before[row].objects.concepts);
  }
}

TEST(SummariseTest, AveragesOverClassesAndThenSplits) {
  const Labels labels{2, {0, 0, 0, 0, 1}};
  const std::vector<Split> splits(2, {.test = {0, 1, 2, 3, 4}});
  const std::vector<Guesses> guesses{{0, 0, 0, 1, 1}, {0, 0, 0, 1, 0}};
  v1::MethodResult result;
  result.set_name(std::string(kPapersMethod));
  Summarise(splits, guesses, labels, std::vector<std::string>{"coast", "forest"}, result);
  EXPECT_THAT(result.split_means(), testing::ElementsAre(0.875, 0.375));
  EXPECT_EQ(result.mean(), 0.625);
  EXPECT_NEAR(result.spread(), std::sqrt(0.125), 1e-9);
  EXPECT_THAT(result.classes(0).confusion(), testing::ElementsAre(0.75, 0.25));
  EXPECT_FALSE(result.has_paper_mean());
}

}  // namespace
}  // namespace semscene
