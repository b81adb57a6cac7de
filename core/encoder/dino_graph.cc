#include "core/encoder/dino_graph.h"

#include <fmt/core.h>

#include <string>

#include "base/error.h"
#include "core/encoder/graph_parts.h"
#include "core/encoder/tensors.h"

namespace semscene {
namespace {

using graph::Integers;
using graph::Make;
using graph::Reshaped;
using graph::Transposed;
using graph::Value;
namespace op = graph::op;

class DinoBuilder {
 public:
  static constexpr size_t kPatch = 14;
  static constexpr int kBlocks = 12;

  explicit DinoBuilder(const v1::Encoder& spec) : spec_(spec), grid_(spec.side() / kPatch) {}

  // [1, class token and patches, kWidth].
  Value Tokens(const Value& pixels) const {
    const std::string name = "embeddings.patch_embeddings.projection";
    const ov::CoordinateDiff no_padding(2, 0);
    Value patches =
        Make<op::Convolution>(pixels, Weights(name + ".weight", {kWidth, 3, kPatch, kPatch}),
                              ov::Strides(2, kPatch), no_padding, no_padding, ov::Strides(2, 1));
    patches = Make<op::Add>(AsTokens(patches), Weights(name + ".bias", {kWidth}));

    // The positions were learned on a finer grid.
    const Value positions =
        Weights("embeddings.position_embeddings", {1, 1 + kTrainedGrid * kTrainedGrid, kWidth});
    op::Interpolate::InterpolateAttrs cubic;
    cubic.mode = op::Interpolate::InterpolateMode::CUBIC;
    const Value stretched = Make<op::Interpolate>(
        PatchMap(positions, kTrainedGrid), Integers({grid_, grid_}), Integers({2, 3}), cubic);
    const Value class_token =
        Make<op::Add>(Weights("embeddings.cls_token", {1, 1, kWidth}), ClassToken(positions));
    return Make<op::Concat>(
        ov::OutputVector{class_token, Make<op::Add>(patches, AsTokens(stretched))}, 1);
  }

  Value Block(Value x, int index) const {
    const std::string name = fmt::format("encoder.layer.{}.", index);
    const Value normalised = Normalised(x, name + "norm1");
    const auto heads = [&](const char* part) {
      const Value projected = Linear(normalised, name + "attention.attention." + part);
      return Transposed(Reshaped(projected, {1, -1, kHeads, kWidth / kHeads}), {0, 2, 1, 3});
    };
    Value mixed =
        Make<op::ScaledDotProductAttention>(heads("query"), heads("key"), heads("value"), false);
    mixed = Reshaped(Transposed(mixed, {0, 2, 1, 3}), {1, -1, kWidth});
    x = AddScaled(x, Linear(mixed, name + "attention.output.dense"), name + "layer_scale1");

    const Value wide =
        Make<op::Gelu>(Linear(Normalised(x, name + "norm2"), name + "mlp.fc1", 4 * kWidth));
    return AddScaled(x, Linear(wide, name + "mlp.fc2"), name + "layer_scale2");
  }

  Value Normalised(const Value& x, const std::string& name) const {
    const Value unit =
        Make<op::MVN>(x, Integers({2}), true, 1e-6F, ov::op::MVNEpsMode::INSIDE_SQRT);
    return Make<op::Add>(Make<op::Multiply>(unit, Weights(name + ".weight", {kWidth})),
                         Weights(name + ".bias", {kWidth}));
  }

  Value PatchMap(const Value& tokens) const { return PatchMap(tokens, grid_); }

  static Value ClassToken(const Value& tokens) { return SomeTokens(tokens, 0, 1); }

 private:
  static constexpr size_t kWidth = 384;
  static constexpr size_t kHeads = 6;
  static constexpr int64_t kTrainedGrid = 37;

  static Value SomeTokens(const Value& tokens, int64_t first, int64_t count) {
    return Make<op::Slice>(tokens, Integers({first}), Integers({first + count}), Integers({1}),
                           Integers({1}));
  }

  static Value PatchMap(const Value& tokens, int64_t grid) {
    return Reshaped(Transposed(SomeTokens(tokens, 1, grid * grid), {0, 2, 1}),
                    {1, kWidth, grid, grid});
  }

  static Value AsTokens(const Value& map) {
    return Transposed(Reshaped(map, {1, kWidth, -1}), {0, 2, 1});
  }

  Value Weights(const std::string& name, const ov::Shape& shape) const {
    return graph::Floats(shape, TensorValues(spec_, name, shape));
  }

  Value Linear(const Value& x, const std::string& name, size_t outputs = kWidth) const {
    const Value weights = Weights(name + ".weight", {outputs, x.get_shape().back()});
    return Make<op::Add>(Make<op::MatMul>(x, weights, false, true),
                         Weights(name + ".bias", {outputs}));
  }

  Value AddScaled(const Value& x, const Value& branch, const std::string& name) const {
    return Make<op::Add>(x, Make<op::Multiply>(branch, Weights(name + ".lambda1", {kWidth})));
  }

  const v1::Encoder& spec_;
  int64_t grid_;
};

}  // namespace

NetworkGraph DinoGraph(const v1::Encoder& spec) {
  if (spec.side() % DinoBuilder::kPatch != 0) {
    throw InvalidInput("its input side is not a multiple of {}", DinoBuilder::kPatch);
  }
  const DinoBuilder builder(spec);
  const auto input = graph::PixelInput(spec.side(), spec.side());
  Value x = builder.Tokens(graph::Standardised(input, kImageNetMean, kImageNetDeviation));
  ov::OutputVector outputs;
  for (int block = 1; block <= DinoBuilder::kBlocks; ++block) {
    x = builder.Block(x, block - 1);
    if (block % 4 != 0) continue;
    const Value tokens = builder.Normalised(x, "layernorm");
    outputs.push_back(builder.PatchMap(tokens));
    if (block == DinoBuilder::kBlocks) outputs.push_back(DinoBuilder::ClassToken(tokens));
  }
  return {.model = std::make_shared<ov::Model>(outputs, ov::ParameterVector{input}),
          .shares_weights = true,
          .tolerates_bf16 = true,
          .embedding_weight = 0.3F};
}

}  // namespace semscene
