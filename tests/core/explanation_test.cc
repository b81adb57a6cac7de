#include "core/model/explanation.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/description/messages.h"
#include "core/model/classifier.h"
#include "support/files.h"
#include "support/pictures.h"

namespace semscene {
namespace {

class ExplanationTest : public testing::Test {
 protected:
  // The built-in model's answer for a generated scene, after `change` to the model.
  static v1::ClassifyResponse Ask(
      int scene, const std::function<void(v1::Model&)>& change = [](v1::Model&) {}) {
    ModelFile file = ReadModelFile(BuiltInModelPath());
    change(file.model);
    v1::ClassifyRequest request;
    request.set_image(test::SceneJpeg(scene, 1));
    request.mutable_details()->set_explanation(true);
    return Classifier("outdoor", std::move(file), 1).Classify(request, 0);
  }

  static void ExpectThatItAddsUp(const v1::ClassifyResponse& response) {
    const v1::Explanation& explanation = response.explanation();
    ASSERT_EQ(explanation.scores_size(), response.classes_size());
    std::vector<double> scores;
    for (int id = 0; id < response.classes_size(); ++id) {
      const v1::ScoreParts& parts = explanation.scores(id);
      scores.push_back(response.classes(id).score());
      EXPECT_NEAR(parts.visual() + parts.concepts() + parts.relations() + parts.bias(),
                  scores.back(), 1e-3);
      EXPECT_NEAR(parts.total(), scores.back(), 1e-3);
    }
    std::ranges::sort(scores, std::greater());
    const v1::ScoreParts& margin = explanation.margin();
    EXPECT_NEAR(margin.visual() + margin.concepts() + margin.relations() + margin.bias(),
                scores[0] - scores[1], 1e-3);
    double pushes = explanation.other_push();
    for (const v1::Evidence& image : explanation.pushed_for()) pushes += image.push();
    for (const v1::Evidence& image : explanation.pushed_against()) pushes += image.push();
    EXPECT_NEAR(pushes + margin.bias(), scores[0] - scores[1], 1e-3);
  }
};

TEST_F(ExplanationTest, ThePartsAndThePushesAddUpToTheScores) {
  for (int scene = 0; scene < 4; ++scene) ExpectThatItAddsUp(Ask(scene));
}

TEST_F(ExplanationTest, AddsUpWhenTheCoefficientsDoNotSumToZero) {
  ExpectThatItAddsUp(Ask(0, [](v1::Model& model) {
    for (v1::Svm& svm : *model.mutable_svms()) svm.set_coefficients(0, svm.coefficients(0) + 1);
  }));
}

TEST_F(ExplanationTest, APartWithNoWeightGetsNoCredit) {
  const v1::ClassifyResponse response = Ask(0, [](v1::Model& model) {
    model.mutable_kernel()->set_visual_weight(0);
    model.mutable_kernel()->set_concept_weight(1);
    model.mutable_kernel()->set_relation_weight(0);
  });
  ExpectThatItAddsUp(response);
  EXPECT_EQ(response.explanation().margin().visual(), 0);
  EXPECT_NE(response.explanation().margin().concepts(), 0);
  EXPECT_EQ(response.explanation().margin().relations(), 0);
}

TEST_F(ExplanationTest, ExplainsAModelWithNoConcepts) {
  const v1::ClassifyResponse response = Ask(0, [](v1::Model& model) {
    model.clear_head();
    model.clear_vocabulary();
    for (v1::TrainingImage& image : *model.mutable_images()) {
      Description description = StoredDescription(image);
      description.objects = {};
      Store(description, image);
    }
  });
  ExpectThatItAddsUp(response);
  EXPECT_THAT(response.explanation().concepts(), testing::IsEmpty());
  EXPECT_EQ(response.explanation().most_similar(0).concept_map().cells(), "");
}

TEST_F(ExplanationTest, ListsTheStrongestPushesFirstFromTheTwoClasses) {
  const v1::ClassifyResponse response = Ask(0);
  const v1::Explanation& explanation = response.explanation();
  ASSERT_EQ(explanation.pushed_for_size(), 6);
  ASSERT_EQ(explanation.pushed_against_size(), 6);
  EXPECT_TRUE(
      std::ranges::is_sorted(explanation.pushed_for(), std::greater(), &v1::Evidence::push));
  EXPECT_TRUE(
      std::ranges::is_sorted(explanation.pushed_against(), std::less(), &v1::Evidence::push));
  for (int i = 0; i < 6; ++i) {
    EXPECT_NE(explanation.pushed_for(i).class_name(), explanation.runner_up());
    EXPECT_NE(explanation.pushed_against(i).class_name(), explanation.top_class());
  }
}

TEST_F(ExplanationTest, ATrainingImageIsMostSimilarToItself) {
  const ModelFile file = ReadModelFile(BuiltInModelPath());
  const Model model(file);
  const v1::TrainingImage& image = file.model.images(700);
  const Description photo = StoredDescription(image);
  const v1::Explanation explanation = Explain(model, photo, model.Predict(photo));
  const v1::Evidence& nearest = explanation.most_similar(0);
  EXPECT_EQ(nearest.name(), image.name());
  EXPECT_EQ(nearest.concept_map().cells(), image.map_cells());
  EXPECT_NEAR(nearest.similarity(), 1, 1e-3);
  EXPECT_LT(explanation.most_similar(1).similarity(), 0.99);
}

TEST_F(ExplanationTest, PutsRelationsInWordsWithTheLargestConceptsFirst) {
  const ModelFile file = ReadModelFile(BuiltInModelPath());
  const Model model(file);
  const auto& names = model.data().vocabulary().concepts();
  Description photo = StoredDescription(file.model.images(0));
  photo.objects.concepts = {0.4F, 0.1F, 0.1F, 0.4F};
  photo.objects.concepts.resize(names.size());
  photo.objects.relations = {Relation::Beside(2, 1), Relation::Above(3, 0)};
  EXPECT_THAT(
      Explain(model, photo, model.Predict(photo)).relations(),
      testing::ElementsAre(names[3] + " above " + names[0], names[1] + " beside " + names[2]));
}

TEST_F(ExplanationTest, IsAbsentUnlessAskedFor) {
  v1::ClassifyRequest request;
  request.set_image(test::SceneJpeg(0, 1));
  request.mutable_details()->set_concept_map(true);
  EXPECT_FALSE(Classifier::Load(BuiltInModelPath(), 1)->Classify(request, 0).has_explanation());
}

}  // namespace
}  // namespace semscene
