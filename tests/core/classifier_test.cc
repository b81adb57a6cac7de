#include "core/model/classifier.h"

#include "core/image/encode.h"
#include "support/files.h"
#include "support/pictures.h"

namespace semscene {
namespace {

class ClassifierTest : public testing::Test {
 protected:
  ClassifierTest() {
    request_.set_image(test::SceneJpeg(0, 1));
    request_.mutable_details()->set_description(true);
  }
  v1::ClassifyResponse Answer() { return classifier_->Classify(request_, 0); }
  auto Answering() {
    return [this] { Answer(); };
  }

  // The top quarter has the first value, and the rest the second.
  static std::string MaskOf(uint8_t top, uint8_t bottom, Size size = {64, 64}) {
    Image mask{size, std::vector<uint8_t>(3 * size.area(), bottom)};
    std::fill_n(mask.pixels.begin(), mask.pixels.size() / 4, top);
    return EncodePng(mask);
  }
  uint8_t ValueOf(const std::string& label) const {
    const auto& labels = classifier_->model().data().vocabulary().labels();
    return std::ranges::find(labels, label, &v1::VocabularyLabel::name)->mask_value();
  }

  const std::shared_ptr<Classifier> classifier_ = Classifier::Load(BuiltInModelPath(), 2);
  v1::ClassifyRequest request_;
};

TEST(ClassifierLoadTest, RejectsZeroWorkers) {
  EXPECT_THAT([] { Classifier::Load(BuiltInModelPath(), 0); },
              test::FailsWith("workers must be at least 1, got 0"));
}

TEST_F(ClassifierTest, BlankImageDescriptionIsNoneWhenSentBack) {
  request_.set_image(EncodePng({{64, 64}, std::vector<uint8_t>(size_t{3} * 64 * 64)}));
  const v1::ClassifyResponse response = Answer();
  EXPECT_EQ(response.label(), "(none)");
  *request_.mutable_description() = response.description();
  EXPECT_EQ(Answer().label(), "(none)");
}

TEST_F(ClassifierTest, EveryWorkerGivesTheSameAnswerWhateverCameBefore) {
  const v1::ClassifyResponse first = classifier_->Classify(request_, 1);
  v1::ClassifyRequest other;
  other.set_image(test::SceneJpeg(3, 2, {500, 40}));
  classifier_->Classify(other, 0);
  EXPECT_EQ(Answer().DebugString(), first.DebugString());
}

TEST_F(ClassifierTest, APhotosDescriptionGetsThePhotosAnswer) {
  const v1::ClassifyResponse from_photo = Answer();
  *request_.mutable_description() = from_photo.description();
  const v1::ClassifyResponse from_description = Answer();
  EXPECT_EQ(from_description.label(), from_photo.label());
  for (int i = 0; i < from_photo.classes_size(); ++i) {
    EXPECT_NEAR(from_description.classes(i).score(), from_photo.classes(i).score(), 1e-4);
  }
  request_.mutable_description()->add_visual(1);
  EXPECT_THAT(Answering(), test::FailsWith("2145 elements"));
  EXPECT_EQ(from_photo.description().model_version(), from_photo.model_version());
  request_.mutable_description()->set_model_version("0123");
  EXPECT_THAT(Answering(), test::FailsWith("from version 0123"));
}

TEST_F(ClassifierTest, AMaskTakesTheHeadsPlace) {
  const v1::ClassifyResponse without = Answer();
  request_.set_mask(MaskOf(ValueOf("sky"), ValueOf("building")));
  const v1::ClassifyResponse with = Answer();
  ASSERT_EQ(with.description().concepts_size(), 2);
  EXPECT_EQ(with.description().concepts(0).name(), "building");
  EXPECT_FLOAT_EQ(with.description().concepts(0).share(), 0.75);
  ASSERT_EQ(with.description().relations_size(), 1);
  EXPECT_EQ(with.description().relations(0).first(), "sky");
  const int street = 5;
  EXPECT_GT(with.classes(street).score(), without.classes(street).score());
}

TEST_F(ClassifierTest, AMaskOfAPhotoAsStoredIsTurnedWithIt) {
  constexpr char kTurnRight[] =
      "\xff\xe1\0\42Exif\0\0MM\0*\0\0\0\10\0\1\1\22\0\3\0\0\0\1\0\6\0\0\0\0\0\0";
  request_.set_image(test::SceneJpeg(0, 1, {64, 128}).insert(2, kTurnRight, sizeof kTurnRight - 1));
  request_.set_mask(MaskOf(ValueOf("sky"), ValueOf("building"), {64, 128}));
  const v1::Description description = Answer().description();
  ASSERT_EQ(description.relations_size(), 1);
  EXPECT_EQ(description.relations(0).kind(), v1::Relation::BESIDE);
}

TEST_F(ClassifierTest, NamesWhatIsWrongWithARequest) {
  request_.set_mask(MaskOf(200, 200));
  EXPECT_THAT(Answering(), test::FailsWith("200"));
  request_.mutable_description();
  EXPECT_THAT(Answering(), test::FailsWith("a mask goes with an image"));
  request_.Clear();
  EXPECT_THAT(Answering(), test::FailsWith("no image"));
}

}  // namespace
}  // namespace semscene
