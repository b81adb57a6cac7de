#include "core/encoder/network.h"

#include <cmath>
#include <openvino/runtime/core.hpp>

#include "base/cores.h"
#include "base/parallel.h"

namespace semscene {
namespace {

// Each stream is one unpinned thread, which is the quickest way to fill a core.
ov::CompiledModel Compile(const NetworkGraph& graph, int streams) {
  ov::AnyMap settings{ov::num_streams(streams), ov::inference_num_threads(streams),
                      ov::hint::enable_cpu_pinning(false), ov::hint::enable_hyper_threading(true)};
  if (!graph.tolerates_bf16) settings.insert(ov::hint::inference_precision(ov::element::f32));
  return Runtime().compile_model(graph.model, "CPU", settings);
}

class Network final : public Encoder {
 public:
  Network(ov::CompiledModel compiled, const NetworkGraph& graph)
      : border_(graph.border), request_(compiled.create_infer_request()) {
    const ov::Shape input = compiled.input().get_shape();
    size_ = {static_cast<int>(input[2]) - border_, static_cast<int>(input[1]) - border_};
    pixels_.resize(ov::shape_size(input));
    for (size_t i = 0; i < pixels_.size(); ++i) pixels_[i] = std::lround(kImageNetMean[i % 3]);
    request_.set_input_tensor({ov::element::u8, input, pixels_.data()});

    // The network writes straight into `features_`.
    features_.maps.resize(compiled.outputs().size() - 1);
    for (size_t i = 0; i <= features_.maps.size(); ++i) {
      const ov::Shape shape = compiled.output(i).get_shape();
      const bool is_map = i < features_.maps.size();
      std::vector<float>& values = is_map ? features_.maps[i] : features_.embedding;
      values.resize(ov::shape_size(shape));
      request_.set_output_tensor(i, {ov::element::f32, shape, values.data()});
      if (is_map)
        layout_.maps.emplace_back() = {.channels = static_cast<int>(shape[1]),
                                       .rows = static_cast<int>(shape[2]),
                                       .cols = static_cast<int>(shape[3])};
    }
    layout_.embedding = features_.embedding.size();
    layout_.embedding_weight = graph.embedding_weight;
  }

  const FeatureLayout& layout() const override { return layout_; }

  const Features& Encode(const Image& image) override {
    const size_t stride = size_t{3} * (border_ + size_.width);
    ResizeInto(image, size_, std::span(pixels_).subspan(border_ * (stride + 3)), stride);
    request_.infer();
    return features_;
  }

 private:
  int border_;
  Size size_;
  std::vector<uint8_t> pixels_;
  Features features_;
  FeatureLayout layout_;
  ov::InferRequest request_;
};

}  // namespace

ov::Core& Runtime() {
  static ov::Core core;
  return core;
}

Encoders CompileNetwork(const NetworkGraph& graph, int count) {
  const ov::CompiledModel shared =
      graph.shares_weights ? Compile(graph, count) : ov::CompiledModel();
  Encoders encoders(count);
  ParallelFor(count, UsableCores(), [&](size_t i, int) {
    encoders[i] = std::make_unique<Network>(shared ? shared : Compile(graph, 1), graph);
  });
  return encoders;
}

}  // namespace semscene
