#include "trainer/fit/head.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "trainer/fit/moments.h"
#include "trainer/fit/random.h"

namespace semscene {
namespace {

constexpr size_t kBatch = 16;
constexpr size_t kEpochs = 8;
constexpr size_t kLeastSteps = 300;
constexpr float kLearningRate = 0.02F;
constexpr float kWeightDecay = 5e-3F;
// The embedding is the same in every cell, so it is the easiest to overfit.
constexpr float kEmbeddingGain = 0.1F;
constexpr float kBiasGain = 3;

// The optimiser works as if the features were standardised, which it needs to converge quickly;
// the head takes them as they are. This converts between the two sets of weights.
class Whitening {
 public:
  Whitening(const FeatureLayout& layout, std::span<const HeadExample* const> examples, size_t width)
      : width_(width) {
    const auto add = [&](size_t channels, float gain, const auto& values_of) {
      ChannelMoments moments(channels);
      for (const HeadExample* example : examples) moments.Add(values_of(*example->features));
      const std::vector<double> spreads = moments.Spreads();
      for (size_t channel = 0; channel < channels; ++channel) {
        mean_.push_back(moments.Mean(channel));
        gain_.push_back(gain / spreads[channel]);
      }
    };
    for (size_t i = 0; i < layout.maps.size(); ++i) {
      add(layout.maps[i].channels, 1, [&](const Features& all) { return std::span(all.maps[i]); });
    }
    add(layout.embedding, kEmbeddingGain,
        [](const Features& all) { return std::span(all.embedding); });
  }

  void SetWeights(std::span<const float> whitened, std::span<float> weights) const {
    std::vector<float> offset(width_);
    for (size_t row = 0, i = 0; row < mean_.size(); ++row) {
      for (size_t k = 0; k < width_; ++k, ++i) {
        weights[i] = whitened[i] * gain_[row];
        offset[k] += weights[i] * mean_[row];
      }
    }
    for (size_t i = mean_.size() * width_; i < weights.size(); ++i) {
      weights[i] = whitened[i] * kBiasGain - offset[i % width_];
    }
  }

  // The chain rule through SetWeights().
  void WhitenGradient(std::span<float> gradient) const {
    std::vector<float> by_offset(width_);
    for (size_t i = mean_.size() * width_; i < gradient.size(); ++i) {
      by_offset[i % width_] -= gradient[i];
      gradient[i] *= kBiasGain;
    }
    for (size_t row = 0, i = 0; row < mean_.size(); ++row) {
      for (size_t k = 0; k < width_; ++k, ++i) {
        gradient[i] = (gradient[i] + by_offset[k] * mean_[row]) * gain_[row];
      }
    }
  }

 private:
  size_t width_;
  std::vector<float> mean_;  // For each channel, like the gain.
  std::vector<float> gain_;
};

// Kingma and Ba (2015), with weight decay.
class Adam {
 public:
  explicit Adam(size_t size) : weights_(size), mean_(size), square_(size) {}

  std::span<const float> weights() const { return weights_; }

  void Step(std::span<const float> gradient, float rate) {
    ++steps_;
    const float step = rate * std::sqrt(1 - std::pow(0.999, steps_)) / (1 - std::pow(0.9, steps_));
    for (size_t i = 0; i < weights_.size(); ++i) {
      const float slope = gradient[i] + kWeightDecay * weights_[i];
      mean_[i] += 0.1F * (slope - mean_[i]);
      square_[i] += 0.001F * (slope * slope - square_[i]);
      weights_[i] -= step * mean_[i] / (std::sqrt(square_[i]) + 1e-8F);
    }
  }

 private:
  std::vector<float> weights_;
  std::vector<float> mean_;
  std::vector<float> square_;
  int steps_ = 0;
};

void AddExampleGradient(const ConceptHead& head, const HeadExample& example,
                        std::span<float> gradient) {
  std::vector<float> by_sums = head.Probabilities(*example.features);
  const float weight = 1.0F / (kBatch * head.grid().cells());
  for (size_t start = 0; start < by_sums.size(); start += head.width()) {
    const float* target = &example.shares[start];
    const float labelled = std::reduce(target, target + head.width());
    for (size_t k = 0; k < head.width(); ++k) {
      by_sums[start + k] = (by_sums[start + k] * labelled - target[k]) * weight;
    }
  }
  head.AddGradient(*example.features, std::move(by_sums), gradient);
}

}  // namespace

std::vector<float> HeadTargets(const ConceptMap& mask, const FeatureLayout& layout,
                               size_t concepts) {
  return CellShares(mask, layout.maps.front().rows, layout.maps.front().cols,
                    simd::RoundUp(concepts, simd::kFloatBlock));
}

ConceptHead FitHead(const FeatureLayout& layout, size_t concepts,
                    std::vector<const HeadExample*> examples, uint64_t seed,
                    const Progress& progress) {
  std::erase_if(examples,
                [](const auto* example) { return std::ranges::max(example->shares) == 0; });
  if (examples.empty()) throw InvalidInput("the annotations label no pixel with a concept");
  ConceptHead head(layout, concepts);
  const Whitening whitening(layout, examples, head.width());
  Adam adam(head.weights().size());
  std::mt19937_64 random(seed);

  const size_t steps = std::max(kEpochs * examples.size() / kBatch, kLeastSteps);
  Stage stage(progress, "Fitting the concept head", steps);
  for (size_t step = 0; step < steps; ++step) {
    std::vector<float> gradient(head.weights().size());
    for (size_t seen = step * kBatch; seen < (step + 1) * kBatch; ++seen) {
      if (seen % examples.size() == 0) Shuffle(examples, random);
      AddExampleGradient(head, *examples[seen % examples.size()], gradient);
    }
    whitening.WhitenGradient(gradient);
    adam.Step(gradient, kLearningRate * (steps - step) / steps);
    whitening.SetWeights(adam.weights(), head.weights());
    stage.Step();
  }
  return head;
}

}  // namespace semscene
