#include "core/encoder/encoder.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "core/encoder/classic.h"
#include "core/encoder/dino_graph.h"
#include "core/encoder/mobilenet_graph.h"
#include "core/encoder/network.h"
#include "core/encoder/onnx.h"

namespace semscene {
namespace {

// The peak and the mean of each of the `channels` planes in `values`.
v1::LayerRange RangeOf(std::span<const float> values, size_t channels) {
  v1::LayerRange range;
  const size_t cells = values.size() / channels;
  for (size_t channel = 0; channel < channels; ++channel) {
    float peak = 0;
    float sum = 0;
    for (const float value : values.subspan(channel * cells, cells)) {
      peak = std::max(peak, std::abs(value));
      sum += value;
    }
    range.add_peak(peak);
    range.add_mean(sum / cells);
  }
  return range;
}

}  // namespace

Encoders MakeEncoders(const v1::Encoder& spec, int count) {
  switch (spec.kind()) {
    case v1::Encoder::FAST:
      return CompileNetwork(MobileNetGraph(spec, MobileNetOutputs::kFeatures), count);
    case v1::Encoder::ACCURATE:
      return CompileNetwork(DinoGraph(spec), count);
    case v1::Encoder::CLASSIC:
      return ClassicEncoders(spec, count);
    case v1::Encoder::ONNX:
      return OnnxEncoders(spec, count);
    default:
      throw InvalidInput("its encoder is of a kind that this version of semscene does not have");
  }
}

void CalibrateInt8(v1::Encoder& spec, std::span<const Image> images, int threads) {
  spec.clear_ranges();
  const auto encoders =
      CompileNetwork(MobileNetGraph(spec, MobileNetOutputs::kEveryLayer), threads);
  std::vector<std::vector<v1::LayerRange>> measured(images.size());
  ParallelFor(images.size(), threads, [&](size_t i, int worker) {
    const Features& features = encoders[worker]->Encode(images[i]);
    for (size_t layer = 0; layer < features.maps.size(); ++layer) {
      measured[i].push_back(
          RangeOf(features.maps[layer], encoders[worker]->layout().maps[layer].channels));
    }
  });
  // Summed in the images' order, so that the number of threads cannot change the result.
  for (size_t layer = 0; layer < measured.front().size(); ++layer) {
    v1::LayerRange& range = *spec.add_ranges();
    for (int channel = 0; channel < measured.front()[layer].peak_size(); ++channel) {
      float peak = 0;
      float sum = 0;
      for (const auto& layers : measured) {
        peak = std::max(peak, layers[layer].peak(channel));
        sum += layers[layer].mean(channel);
      }
      range.add_peak(peak);
      range.add_mean(sum / images.size());
    }
  }
}

std::string EncoderName(v1::Encoder::Kind kind) {
  return AsciiLowerCase(v1::Encoder::Kind_Name(kind));
}

}  // namespace semscene
