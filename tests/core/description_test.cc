#include <random>

#include "core/description/concept_head.h"
#include "core/description/messages.h"
#include "core/description/visual.h"
#include "support/files.h"

namespace semscene {
namespace {

using testing::ElementsAre;

// A digit is a concept, and a dot is unlabelled.
ConceptMap Drawn(const std::vector<std::string>& rows) {
  ConceptMap map{static_cast<int>(rows.size()), static_cast<int>(rows[0].size())};
  for (const std::string& row : rows) {
    for (const char cell : row) map.cells.push_back(cell == '.' ? kUnlabelled : cell - '0');
  }
  return map;
}

TEST(RelationsTest, FindsAboveAndBesideAmongObjectsThatAdjoin) {
  EXPECT_THAT(FindRelations(Drawn({"000000", "221111", "221111", "......", "333333"})),
              ElementsAre(Relation::Above(0, 1), Relation::Above(0, 2), Relation::Beside(1, 2)));
}

TEST(RelationsTest, MirroringAnImageKeepsItsRelations) {
  std::mt19937 random;
  for (int trial = 0; trial < 50; ++trial) {
    ConceptMap map{6, 7, std::vector<uint8_t>(42)};
    for (uint8_t& cell : map.cells) cell = random() % 3 == 0 ? random() % 8 : 0;
    ConceptMap mirrored = map;
    for (auto row = mirrored.cells.begin(); row != mirrored.cells.end(); row += 7) {
      std::reverse(row, row + 7);
    }
    ASSERT_EQ(FindRelations(map), FindRelations(mirrored));
  }
}

TEST(RelationsTest, ASpeckIsNoObject) {
  ConceptMap map{20, 20, std::vector<uint8_t>(400)};
  map.cells[210] = 1;
  EXPECT_THAT(FindRelations(map), testing::IsEmpty());
  map.cells[211] = 1;
  EXPECT_THAT(FindRelations(map), ElementsAre(Relation::Beside(0, 1)));
}

TEST(ObjectsTest, SharesAreOfTheLabelledArea) {
  const Objects objects = ObjectsFromMask(Drawn({"0000", "000.", "22..", "21.."}), 2, 2, 3);
  EXPECT_THAT(objects.concepts, ElementsAre(7.0F / 11, 1.0F / 11, 3.0F / 11));
  EXPECT_EQ(objects.map, Drawn({"00", "2."}));
}

TEST(PoolerTest, GivesTheMeanAndHowItChangesDownTheRows) {
  const Pooler pooler({.maps = {{1, 2, 2}}, .embedding = 1});
  // The first wave is +1 on the top row and -1 on the bottom one; two rows have no second.
  EXPECT_THAT(pooler.Pool({{{5, 3, 1, 1}}, {9}}),
              testing::Pointwise(testing::FloatNear(1e-6), {2.5F, 1.5F, 0.0F, 9.0F}));
}

TEST(ConceptHeadTest, GradientMatchesFiniteDifferences) {
  const FeatureLayout layout{.maps = {{3, 4, 4}, {2, 2, 2}}, .embedding = 2};
  std::mt19937 random;
  const auto noise = [&] { return std::uniform_real_distribution(-1.0F, 1.0F)(random); };
  Features features{{std::vector<float>(48), std::vector<float>(8)}, std::vector<float>(2)};
  for (auto& map : features.maps) std::ranges::generate(map, noise);
  std::ranges::generate(features.embedding, noise);
  ConceptHead head(layout, 3);
  std::ranges::generate(head.weights(), noise);

  // The cross-entropy when cell i is concept i % 3.
  const auto truth = [&](size_t cell) { return cell * head.width() + cell % 3; };
  const auto loss = [&] {
    double sum = 0;
    for (size_t cell = 0; cell < 16; ++cell)
      sum -= std::log(head.Probabilities(features)[truth(cell)]);
    return sum;
  };
  std::vector<float> by_sums = head.Probabilities(features);
  for (size_t cell = 0; cell < 16; ++cell) by_sums[truth(cell)] -= 1;
  std::vector<float> gradient(head.weights().size());
  head.AddGradient(features, by_sums, gradient);

  for (size_t i = 1; i < gradient.size(); i += head.width()) {
    head.weights()[i] += 0.01F;
    const double above = loss();
    head.weights()[i] -= 0.02F;
    EXPECT_NEAR(gradient[i], (above - loss()) / 0.02, 5e-3) << "weight " << i;
    head.weights()[i] += 0.01F;
  }
}

class DescriptionMessageTest : public testing::Test {
 protected:
  DescriptionMessageTest() {
    for (const char* name : {"sky", "water", "rock"}) vocabulary_.add_concepts(name);
    message_ = ToMessage(description_, vocabulary_);
  }
  auto Reading() {
    return [this] { FromMessage(message_, vocabulary_); };
  }

  const Description description_{
      .visual = {{127, -3, 0}, 0.25F},
      .objects = {{0.25F, 0, 0.75F}, {Relation::Above(0, 2), Relation::Beside(1, 2)}},
      .embedding = {{5, -127}, 2}};
  v1::Vocabulary vocabulary_;
  v1::Description message_;
};

TEST_F(DescriptionMessageTest, ComesBackAsItWentOut) {
  const Description back = FromMessage(message_, vocabulary_);
  EXPECT_EQ(back.visual, description_.visual);
  EXPECT_EQ(back.embedding, description_.embedding);
  EXPECT_EQ(back.objects.concepts, description_.objects.concepts);
  EXPECT_EQ(back.objects.relations, description_.objects.relations);
}

TEST_F(DescriptionMessageTest, RefusesWhatMakesNoSense) {
  const v1::Description good = message_;
  message_.mutable_concepts(0)->set_name("lava");
  EXPECT_THAT(Reading(), test::FailsWith("no concept \"lava\""));
  for (const float share : {-0.1F, 75.0F, NAN}) {
    message_ = good;
    message_.mutable_concepts(0)->set_share(share);
    EXPECT_THAT(Reading(), test::FailsWith("shares"));
  }
  message_ = good;
  message_.mutable_relations(0)->clear_kind();
  EXPECT_THAT(Reading(), test::FailsWith("ABOVE or BESIDE"));
  message_ = good;
  message_.set_visual(1, INFINITY);
  EXPECT_THAT(Reading(), test::FailsWith("infinite"));
}

}  // namespace
}  // namespace semscene
