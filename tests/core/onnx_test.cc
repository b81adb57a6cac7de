#include "core/encoder/onnx.h"

#include "base/file.h"
#include "support/files.h"

namespace semscene {
namespace {

std::filesystem::path Exported(const std::string& name) {
  return test::SourcePath("tests/core/onnx") / name;
}

std::vector<float> StartOfEmbedding(const v1::Encoder& spec) {
  std::vector<float> embedding =
      MakeEncoders(spec, 1)[0]->Encode({{1, 1}, {250, 120, 10}}).embedding;
  embedding.resize(4);
  return embedding;
}

// The numbers are what make_exports.py printed.
auto AsInTorch(const std::vector<float>& values) {
  return testing::Pointwise(testing::FloatNear(1e-3), values);
}

TEST(OnnxTest, TakesTheCoarsestMapsAndTheWeightsBesideTheFile) {
  const test::TempDir folder;
  for (const char* name : {"maps.onnx", "maps.onnx.data"}) copy(Exported(name), folder / name);
  const v1::Encoder spec = OnnxEncoderSpec(folder / "maps.onnx");
  remove(folder / "maps.onnx.data");

  const FeatureLayout layout = MakeEncoders(spec, 1)[0]->layout();
  EXPECT_THAT(layout.maps,
              testing::ElementsAre(testing::FieldsAre(8, 16, 20), testing::FieldsAre(16, 8, 10),
                                   testing::FieldsAre(16, 4, 5)));
  EXPECT_THAT(StartOfEmbedding(spec), AsInTorch({0.06024, 1.06766, 1.41830, 1.95041}));
  EXPECT_THAT([&] { OnnxEncoderSpec(folder / "maps.onnx"); },
              test::FailsWith("its weights in maps.onnx.data"));
}

TEST(OnnxTest, TakesAVectorAtTheSideAndStandardisationAskedFor) {
  const v1::Encoder spec = OnnxEncoderSpec(Exported("vector.onnx"), {.side = 128});
  EXPECT_THAT(StartOfEmbedding(spec), AsInTorch({3.72768, 0, 0.80410, 0}));
  EXPECT_NE(StartOfEmbedding(OnnxEncoderSpec(Exported("vector.onnx"), {128, {0.5}, {0.5}})),
            StartOfEmbedding(spec));
  EXPECT_EQ(OnnxEncoderSpec(Exported("vector.onnx")).side(), 224);
}

TEST(OnnxTest, NamesWhatIsWrong) {
  const test::TempDir folder;
  const std::string whole = ReadFile(Exported("vector.onnx"));
  EXPECT_THAT([&] { OnnxEncoderSpec(folder.Write("cut.onnx", whole.substr(0, 9000))); },
              test::FailsWith("cut.onnx: not an ONNX network, or one cut short"));
  std::string odd = whole;
  odd.replace(odd.find("Relu"), 4, "Ralu");
  EXPECT_THAT([&] { OnnxEncoderSpec(folder.Write("odd.onnx", odd)); }, test::FailsWith("Ralu"));
  EXPECT_THAT([] { OnnxEncoderSpec(Exported("maps.onnx"), {.side = 224}); },
              test::FailsWith("only a side of 160"));
  EXPECT_THAT([] { OnnxEncoderSpec(Exported("maps.onnx"), {.pixel_mean = {123, 116, 103}}); },
              test::FailsWith("from 0 to 1"));
}

TEST(OnnxTest, AModelCannotMakeUsReadAnotherFile) {
  v1::Encoder spec = OnnxEncoderSpec(Exported("maps.onnx"));
  spec.set_onnx(ReadFile(Exported("maps.onnx")));
  EXPECT_THAT([&] { MakeEncoders(spec, 1); }, test::FailsWith("weights in another file"));
}

}  // namespace
}  // namespace semscene
