#include "trainer/fit/familiarity.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "base/parallel.h"
#include "core/kernel/vector_table.h"
#include "core/model/model_check.h"
#include "trainer/fit/moments.h"

namespace semscene {
namespace {

constexpr size_t kMaxLandmarks = 2000;
// A class's 10% quantile is then its third lowest value.
constexpr size_t kSamplesPerClass = 30;
// Fewer classes than this say too little about the variance that a class can be expected to have.
constexpr size_t kMinClassesForPooling = 20;
constexpr double kPriorDegreesOfFreedom = 10;

// `reach` is that quantile of the normal distribution, in standard deviations below the mean.
float LowQuantile(std::vector<float> values, double share, double reach) {
  if (values.empty()) return 1;
  std::ranges::sort(values);
  // A new value falls below the k-th lowest of n with probability k / (n + 1).
  const size_t rank = share * (values.size() + 1);
  if (rank >= 1) return values[rank - 1];
  // Too few to have seen that quantile: estimate it from their mean and spread.
  ChannelMoments moments(1);
  moments.Add(values);
  const double margin = reach * (1 + 4.0 / values.size()) * std::sqrt(moments.Variance(0));
  return std::min<float>(values.front(), moments.Mean(0) - margin);
}

// Returns the sum of squared deviations from the mean.
double ComputeSquaredDeviations(std::span<const float> values) {
  if (values.empty()) return 0;
  ChannelMoments moments(1);
  moments.Add(values);
  return values.size() * moments.Variance(0);
}

double ComputePooledVariance(const std::vector<std::vector<float>>& by_class) {
  double squares = 0;
  size_t degrees_of_freedom = 0;
  for (const auto& values : by_class) {
    squares += ComputeSquaredDeviations(values);
    degrees_of_freedom += std::max<size_t>(values.size(), 1) - 1;
  }
  return squares / std::max<size_t>(degrees_of_freedom, 1);
}

// Returns the lower end of a normal prediction interval, `z_score` deviations below the mean of
// `values`, with their variance shrunk toward `pooled_variance`. The mean is not shrunk, because an
// outlying class is the one that needs its own threshold.
float EstimateShrunkQuantile(std::span<const float> values, double z_score,
                             double pooled_variance) {
  const double count = values.size();
  const double variance =
      (ComputeSquaredDeviations(values) + kPriorDegreesOfFreedom * pooled_variance) /
      (count - 1 + kPriorDegreesOfFreedom);
  const double mean = std::ranges::fold_left(values, 0.0, std::plus()) / count;
  return mean - z_score * std::sqrt(variance * (1 + 1 / count));
}

// From each photo's cosine with its nearest other, by class.
void SetThresholds(const std::vector<std::vector<float>>& by_class, v1::Model& model) {
  const double pooled_variance = ComputePooledVariance(by_class);
  const auto own = [&](const std::vector<float>& values) {
    constexpr double kZScore = 1.3;
    const bool uses_pooled_variance = by_class.size() >= kMinClassesForPooling && !values.empty() &&
                                      values.size() < kSamplesPerClass;
    return uses_pooled_variance ? EstimateShrunkQuantile(values, kZScore, pooled_variance)
                                : LowQuantile(values, 0.1, kZScore);
  };
  // Of the classes whose own threshold is at least `least`; or, if there are none, `least`.
  const auto shared = [&](float least) {
    std::vector<float> all;
    for (const auto& values : by_class) {
      if (own(values) >= least) all.insert(all.end(), values.begin(), values.end());
    }
    return all.empty() ? least : LowQuantile(all, 0.005, 2.6);
  };
  // The second pass keeps a class that needs leniency from lowering the others' threshold.
  const float cosine = shared(shared(-1));
  model.set_familiar_cosine(cosine);
  model.clear_class_leniency();
  for (const auto& values : by_class)
    model.add_class_leniency(std::clamp(cosine - own(values), 0.0F, kMaxClassLeniency));
}

}  // namespace

size_t GetThumbnailSampleSize(int class_count) {
  return std::max(kMaxLandmarks, kSamplesPerClass * class_count);
}

PackedVector ThumbnailEmbedding(const Image& square, Encoder& encoder) {
  const Size half{square.size.width / 2, square.size.height / 2};
  return Pack(encoder.Encode(Resize(square, half)).embedding);
}

void FitFamiliarity(std::span<const Description> descriptions, const Labels& labels,
                    const std::map<uint32_t, PackedVector>& thumbnails, const FitOptions& options,
                    v1::Model& model) {
  const std::vector<uint32_t> landmarks = BalancedSample(labels, kMaxLandmarks, options.seed);
  model.mutable_landmarks()->Assign(landmarks.begin(), landmarks.end());
  VectorTable table(descriptions.front().embedding.values.size());
  for (const uint32_t row : landmarks) table.Add(descriptions[row].embedding);

  std::vector<std::optional<float>> nearest(labels.size());
  ParallelFor(labels.size(), options.threads, [&](size_t row, int) {
    v1::TrainingImage& image = *model.mutable_images(row);
    if (!thumbnails.contains(row) && !image.has_thumbnail_cosine()) return;
    std::vector<uint32_t> others;
    for (uint32_t i = 0; i < landmarks.size(); ++i) {
      if (labels.group_of[landmarks[i]] != labels.group_of[row]) others.push_back(i);
    }
    if (others.empty()) return;
    const auto best = [&](const PackedVector& embedding) {
      return std::ranges::max(table.Cosines(table.Prepare(embedding), others));
    };
    if (thumbnails.contains(row)) image.set_thumbnail_cosine(best(thumbnails.at(row)));
    nearest[row] = std::min(best(descriptions[row].embedding), image.thumbnail_cosine());
  });

  std::vector<std::vector<float>> by_class(labels.classes);
  for (size_t row = 0; row < labels.size(); ++row) {
    if (nearest[row]) by_class[labels.class_of[row]].push_back(*nearest[row]);
  }
  SetThresholds(by_class, model);
}

}  // namespace semscene
