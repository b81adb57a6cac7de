#include "core/encoder/encoder.h"

#include <fstream>
#include <map>
#include <sstream>

#include "core/encoder/classic.h"
#include "core/kernel/vector_table.h"
#include "core/model/model_file.h"
#include "support/files.h"
#include "support/pictures.h"
#include "trainer/weights/published.h"

namespace semscene {
namespace {

Image ReferencePicture(int side) {
  Image image{{side, side}};
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      image.pixels.push_back((x + y) * 255 / (2 * side));
      image.pixels.push_back((x / 24 + y / 16) % 2 == 0 ? 200 : 60);
      image.pixels.push_back((x * x + 3 * y * y) / 64 % 256);
    }
  }
  return image;
}

// Against the numbers that make_references.py printed.
void ExpectAsPublished(const v1::Encoder& spec, float tolerance) {
  const Encoders encoders = MakeEncoders(spec, 1);
  const Features& features = encoders[0]->Encode(ReferencePicture(spec.side()));
  const std::string prefix = EncoderName(spec.kind());
  std::map<std::string, const std::vector<float>*> outputs{
      {prefix + "_embedding", &features.embedding}};
  for (size_t i = 0; i < features.maps.size(); ++i) {
    outputs[fmt::format("{}_map{}", prefix, i)] = &features.maps[i];
  }
  std::ifstream references(test::SourcePath("tests/core/references.txt"));
  for (std::string line, name; std::getline(references, line);) {
    std::istringstream numbers(line);
    numbers >> name;
    if (!name.starts_with(prefix)) continue;
    const std::vector<float>& ours = *outputs.at(name);
    outputs.erase(name);
    for (size_t i = 0; i < 16; ++i) {
      float theirs = 0;
      ASSERT_TRUE(numbers >> theirs);
      EXPECT_NEAR(ours[i * (ours.size() - 1) / 15], theirs, tolerance) << name << " " << i;
    }
  }
  EXPECT_THAT(outputs, testing::IsEmpty());
}

float CosineOf(const std::vector<float>& a, const std::vector<float>& b) {
  VectorTable table(a.size());
  table.Add(Pack(a));
  const uint32_t row = 0;
  return table.Cosines(table.Prepare(Pack(b)), {&row, 1})[0];
}

// Our border has the mean colour rounded to bytes, which is why it is not closer still.
TEST(EncoderTest, FastInF32GivesWhatTimmDoes) {
  v1::Encoder spec = PublishedEncoder(v1::Encoder::FAST);
  spec.set_side(192);  // As in make_references.py.
  ExpectAsPublished(spec, 0.03F);
}

// The tolerance is for CPUs on which it runs in bf16.
TEST(EncoderTest, AccurateGivesWhatTransformersDoes) {
  ExpectAsPublished(PublishedEncoder(v1::Encoder::ACCURATE), 0.35F);
}

TEST(EncoderTest, Int8StaysCloseToF32) {
  v1::Encoder spec = ReadModelFile(BuiltInModelPath()).model.encoder();
  const Image image = test::ScenePicture(2, 1).photo;
  const Features int8 = MakeEncoders(spec, 1)[0]->Encode(image);
  spec.clear_ranges();
  const Features f32 = MakeEncoders(spec, 1)[0]->Encode(image);
  EXPECT_NE(int8.embedding, f32.embedding);
  EXPECT_GT(CosineOf(int8.embedding, f32.embedding), 0.9);
  for (size_t i = 0; i < f32.maps.size(); ++i) EXPECT_GT(CosineOf(int8.maps[i], f32.maps[i]), 0.95);
}

TEST(EncoderTest, RefusesWeightsOfAnotherShape) {
  v1::Encoder spec = PublishedEncoder(v1::Encoder::FAST);
  spec.mutable_weights(0)->add_shape(1);
  EXPECT_THAT([&] { MakeEncoders(spec, 1); }, test::FailsWith(spec.weights(0).name()));
}

TEST(EncoderTest, ClassicFindsOneHueAndTheDirectionOfStripes) {
  Image stripes{{256, 256}};
  for (int i = 0; i < 256 * 256; ++i) {
    const uint8_t red = i % 2 == 0 ? 255 : 175;  // Both in the brightest third.
    stripes.pixels.insert(stripes.pixels.end(), {red, 0, 0});
  }
  const Features features = MakeEncoders(ClassicEncoderSpec(), 1)[0]->Encode(stripes);
  std::vector<float> expected(72 + 30);
  expected[8] = 1;                // The first hue, saturated and bright.
  expected[72] = std::log1p(24);  // Greys of 76 and 52, side by side.
  EXPECT_THAT(features.embedding, testing::Pointwise(testing::FloatNear(1e-4), expected));
}

}  // namespace
}  // namespace semscene
