#include "core/encoder/quantise.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "core/encoder/network.h"

namespace semscene {
namespace {

constexpr float kWeightLevels = 63;
// A channel that the photos barely stirred still gets this share of its layer's range.
constexpr float kLeastPeak = 0.1F;
// At 1, every channel would fill the activations' bits; at 0, the next layer's weights' bits.
constexpr float kBalance = 0.4F;

float PeakOf(std::span<const float> values) {
  float peak = 1e-12F;
  for (const float value : values) peak = std::max(peak, std::abs(value));
  return peak;
}

std::vector<std::vector<float>> ChannelPeaks(const std::vector<ConvLayer>& layers,
                                             const v1::Encoder& spec) {
  std::vector<std::vector<float>> peaks;
  for (size_t i = 0; i + 1 < layers.size(); ++i) {
    if (std::cmp_not_equal(spec.ranges_size() + 1, layers.size()) ||
        std::cmp_not_equal(spec.ranges(i).peak_size(), layers[i].outputs) ||
        std::cmp_not_equal(spec.ranges(i).mean_size(), layers[i].outputs)) {
      throw InvalidInput("its int8 ranges do not fit its encoder");
    }
    auto& layer = peaks.emplace_back(spec.ranges(i).peak().begin(), spec.ranges(i).peak().end());
    const float least = kLeastPeak * PeakOf(layer);
    for (float& peak : layer) peak = std::max(peak, least);
  }
  return peaks;
}

// Raises `use` to each input channel's largest weight, as a share of the largest in its filter.
void NoteUseOfInputs(ConvLayer& reader, std::vector<float>& use) {
  for (size_t output = 0; output < reader.outputs; ++output) {
    const std::span<float> filter = reader.filter(output);
    const float peak = PeakOf(filter);
    for (size_t i = 0; i < filter.size(); ++i) {
      float& channel = use[reader.input_of(output, i)];
      channel = std::max(channel, std::abs(filter[i]) / peak);
    }
  }
}

// A layer's channels differ widely in size but share one 8-bit range. Dividing a channel by a
// number, and multiplying the weights that read it by the same, changes nothing in f32 and evens
// them out. Layers joined by residual additions must share their numbers.
std::vector<std::vector<float>> OutputScales(std::vector<ConvLayer>& layers,
                                             const std::vector<std::vector<float>>& peaks) {
  std::vector<size_t> root(peaks.size());
  std::vector<std::vector<float>> scales(peaks.size());
  for (size_t i = 0; i < root.size(); ++i) {
    root[i] = layers[i].residual ? root[*layers[i].residual] : i;
  }
  for (size_t i = 0; i < root.size(); ++i) {
    std::vector<float> peak(layers[i].outputs);
    std::vector<float> use(layers[i].outputs, 0.02F);
    bool only_depthwise_readers = true;  // They have a scale for each channel anyway.
    for (size_t member = 0; member < root.size(); ++member) {
      if (root[member] != root[i]) continue;
      std::ranges::transform(peak, peaks[member], peak.begin(), std::ranges::max);
      if (layers[member + 1].depthwise) continue;
      only_depthwise_readers = false;
      NoteUseOfInputs(layers[member + 1], use);
    }
    const float balance = only_depthwise_readers ? 1 : kBalance;
    for (size_t c = 0; c < peak.size(); ++c) {
      scales[i].push_back(std::pow(peak[c], balance) / std::pow(use[c], 1 - balance));
    }
  }
  scales.emplace_back(layers.back().outputs, 1.0F);
  return scales;
}

// Rounds one kernel's taps so that their errors sum to at most a half. Neighbouring pixels are
// alike, so it is that sum which reaches the output.
void RoundKernel(std::span<const float> exact, std::span<int8_t> rounded) {
  float total = 0;
  for (size_t i = 0; i < exact.size(); ++i) {
    rounded[i] = static_cast<int8_t>(std::nearbyint(exact[i]));
    total += exact[i] - rounded[i];
  }
  for (size_t pass = 1; pass < exact.size() && std::abs(total) > 0.5F; ++pass) {
    const int step = total > 0 ? 1 : -1;
    const auto error = [&](size_t i) { return step * (exact[i] - rounded[i]); };
    size_t worst = 0;
    for (size_t i = 1; i < exact.size(); ++i) worst = error(i) > error(worst) ? i : worst;
    rounded[worst] += step;
    total -= step;
  }
}

QuantisedLayer QuantiseLayer(ConvLayer& layer, std::span<const float> input_scale,
                             std::span<const float> input_mean, std::vector<float> output_scale) {
  QuantisedLayer result{.weights = std::vector<int8_t>(layer.weights.size()),
                        .output_scale = std::move(output_scale)};
  for (size_t output = 0; output < layer.outputs; ++output) {
    const std::span<float> filter = layer.filter(output);
    const auto rounded = std::span(result.weights).subspan(output * filter.size(), filter.size());
    for (size_t i = 0; i < filter.size(); ++i) filter[i] *= input_scale[layer.input_of(output, i)];
    const float step = PeakOf(filter) / kWeightLevels;
    for (float& weight : filter) weight /= step;

    // What rounding takes from the output on average, the bias gives back.
    float bias = layer.bias[output];
    for (size_t i = 0; i < filter.size(); i += layer.taps()) {
      RoundKernel(filter.subspan(i, layer.taps()), rounded.subspan(i, layer.taps()));
      const size_t input = layer.input_of(output, i);
      for (size_t tap = i; tap < i + layer.taps(); ++tap) {
        bias += (filter[tap] - rounded[tap]) * step * input_mean[input] / input_scale[input];
      }
    }
    result.weight_scale.push_back(step / result.output_scale[output]);
    result.bias.push_back(bias / result.output_scale[output]);
  }
  return result;
}

}  // namespace

std::vector<QuantisedLayer> Quantise(std::vector<ConvLayer> layers, const v1::Encoder& spec) {
  const auto peaks = ChannelPeaks(layers, spec);
  const auto scales = OutputScales(layers, peaks);
  std::vector<QuantisedLayer> quantised;
  quantised.push_back(QuantiseLayer(layers[0], std::vector(3, 1.0F), kImageNetMean, scales[0]));
  for (size_t i = 0; i < peaks.size(); ++i) {
    for (size_t c = 0; c < peaks[i].size(); ++c) {
      quantised[i].peak = std::max(quantised[i].peak, peaks[i][c] / scales[i][c]);
    }
    const std::span mean(spec.ranges(i).mean().data(), peaks[i].size());
    quantised.push_back(QuantiseLayer(layers[i + 1], scales[i], mean, scales[i + 1]));
  }
  return quantised;
}

}  // namespace semscene
