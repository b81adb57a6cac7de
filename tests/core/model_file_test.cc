#include "core/model/model_file.h"

#include <google/protobuf/text_format.h>

#include "base/file.h"
#include "core/model/classifier.h"
#include "support/files.h"

namespace semscene {
namespace {

v1::Model TinyModel() {
  v1::Model model;
  google::protobuf::TextFormat::ParseFromString(R"(
    classes: [ "left", "right" ]
    encoder { kind: FAST side: 192 }
    vocabulary { concepts: [ "sky" ] }
    standardisation { mean: [ 0, 0 ] scale: [ 1, 1 ] }
    kernel { visual_weight: 1 sigma_squared: 0.5 }
    images { visual { values: "\177\000" scale: 1 } embedding { values: "\177\000" } concepts: 1 }
    images { visual { values: "\000\177" scale: 1 } embedding { values: "\000\177" } concepts: 1
             class_id: 1 }
    svms { support: [ 0, 1 ] coefficients: [ 2, -2 ] bias: 0.25 }
    svms { support: [ 1, 0 ] coefficients: [ 2, -2 ] }
    temperature: 2
    landmarks: [ 0, 1 ]
    familiar_cosine: 0.9)",
                                                &model);
  return model;
}

TEST(ModelTest, ScoresAndProbabilitiesAreThoseWorkedOutOnPaper) {
  const Model model(ParseModel(SerialiseModel(TinyModel())));
  const Prediction prediction = model.Predict({{{1, 0}, 1}, {{1}}, {{9, 1}, 1}});
  const double score = 2 - 2 * std::exp(-1);  // K is 1 and exp(-(1 - 1/2) / 0.5).
  EXPECT_THAT(prediction.scores,
              testing::Pointwise(testing::FloatNear(1e-6), {score + 0.25, -score}));
  EXPECT_NEAR(prediction.probabilities[0], 1 / (1 + std::exp(-(2 * score + 0.25) / 2)), 1e-6);
  EXPECT_EQ(prediction.best, 0);
}

TEST(ModelTest, APhotoIsFamiliarIfAnyLandmarkIsNear) {
  const Model model(ParseModel(SerialiseModel(TinyModel())));
  const auto familiar = [&](std::vector<int8_t> embedding) {
    return model.Predict({{{1, 0}, 1}, {{1}}, {std::move(embedding), 1}}).familiar;
  };
  EXPECT_TRUE(familiar({9, 1}));
  EXPECT_TRUE(familiar({1, 9}));  // Not the image that it looks like.
  EXPECT_FALSE(familiar({9, 9}));
  EXPECT_TRUE(familiar({}));
}

TEST(ModelTest, AClassIsLenientOnlyWhereItHasTheTopScore) {
  v1::Model data = TinyModel();
  data.add_class_leniency(0);
  data.add_class_leniency(0.2);
  const Model model(ParseModel(SerialiseModel(data)));
  const PackedVector between{{9, 9}, 1};  // A cosine of 0.71 with each landmark.
  EXPECT_FALSE(model.Predict({{{1, 0}, 1}, {{1}}, between}).familiar);
  EXPECT_TRUE(model.Predict({{{0, 1}, 1}, {{1}}, between}).familiar);
}

TEST(ModelFileTest, RefusesAFileCutShortAtAnyLength) {
  const std::string bytes = SerialiseModel(TinyModel());
  for (size_t size = 1; size < bytes.size(); ++size) {
    EXPECT_THAT([&] { ParseModel(bytes.substr(0, size)); }, test::FailsWith("cut short")) << size;
  }
  EXPECT_THAT([] { ParseModel(""); }, test::FailsWith("empty"));
}

TEST(ModelFileTest, RefusesAnyFlippedBitAndAnyAddedByte) {
  const std::string bytes = SerialiseModel(TinyModel());
  for (size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    std::string damaged = bytes;
    damaged[bit / 8] ^= 1 << bit % 8;
    EXPECT_THROW(ParseModel(damaged), Error) << bit;
  }
  EXPECT_THAT([&] { ParseModel(bytes + "\n"); }, test::FailsWith("checksum"));
}

TEST(ModelFileTest, RefusesPartsThatDoNotFitTogether) {
  const auto expect = [](const char* complaint, void (*spoil)(v1::Model&)) {
    v1::Model model = TinyModel();
    spoil(model);
    EXPECT_THAT([&] { ParseModel(SerialiseModel(model)); }, test::FailsWith(complaint));
  };
  expect("unknown support", [](v1::Model& model) { model.mutable_svms(0)->set_support(0, 2); });
  expect("one SVM for each", [](v1::Model& model) { model.add_classes("third"); });
  expect("reserved", [](v1::Model& model) { model.set_classes(0, "(none)"); });
  expect("unknown class", [](v1::Model& model) { model.mutable_images(0)->set_class_id(2); });
  expect("wrong length", [](v1::Model& model) { model.mutable_images(1)->add_concepts(0); });
  expect("landmarks", [](v1::Model& model) { model.add_landmarks(2); });
  expect("calibration", [](v1::Model& model) { model.set_temperature(NAN); });
  expect("training.cost", [](v1::Model& model) { model.mutable_training()->set_cost(NAN); });
  expect("training.accuracy",
         [](v1::Model& model) { model.mutable_training()->mutable_accuracy()->Resize(2, NAN); });
  expect("kernel", [](v1::Model& model) { model.mutable_kernel()->set_concept_weight(0.5); });
}

TEST(ModelFileTest, RejectsInvalidClassLeniency) {
  for (const std::vector<float>& values :
       {std::vector<float>{NAN}, {0, INFINITY}, {-0.1F}, {2.5F}, {0, 0, 0}}) {
    v1::Model model = TinyModel();
    model.mutable_class_leniency()->Assign(values.begin(), values.end());
    EXPECT_THAT([&] { ParseModel(SerialiseModel(model)); }, test::FailsWith("class_leniency"));
  }
}

TEST(ModelFileTest, ErrorsNameTheFile) {
  const test::TempDir folder;
  const auto loading = [&](std::string_view contents) {
    return [path = folder.Write("mine.semscene", contents)] { Classifier::Load(path, 1); };
  };
  EXPECT_THAT(loading("GIF89a"), test::FailsWith("mine.semscene: not a semscene model file"));
  EXPECT_THAT(loading(SerialiseModel(TinyModel())),
              test::FailsWith("mine.semscene: the encoder's weights have no tensor"));
}

TEST(ModelFileTest, AModelMayReplaceOnlyAModel) {
  const test::TempDir folder;
  WriteModelFile(TinyModel(), folder / "old");
  EXPECT_NO_THROW(CheckReplaceableByModel(folder / "old"));
  EXPECT_NO_THROW(CheckReplaceableByModel(folder / "new"));
  EXPECT_THAT([&] { CheckReplaceableByModel(folder.Write("labels.csv", "path,label\n")); },
              test::FailsWith("left alone"));
}

}  // namespace
}  // namespace semscene
