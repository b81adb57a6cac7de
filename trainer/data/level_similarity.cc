#include "trainer/data/level_similarity.h"

#include <Eigen/Core>
#include <cmath>
#include <span>
#include <utility>

#include "core/model/classifier.h"
#include "core/model/model_file.h"
#include "trainer/data/photo_reader.h"
#include "trainer/fit/moments.h"
#include "trainer/fit/random.h"

namespace semscene {
namespace {

constexpr size_t kLevelSampleSize = 600;
constexpr float kMinEffectRatio = 2;

bool IsMeanSignificantlyPositive(std::span<const float> values) {
  constexpr double kMinStandardErrors = 3;
  if (values.size() < 2) return false;
  ChannelMoments moments(1);
  moments.Add(values);
  return moments.Mean(0) > kMinStandardErrors * std::sqrt(moments.Variance(0) / values.size());
}

// Returns the cosines between the centered visual vectors of `images`, after removing the
// unreadable ones. The command reports those when it reads the whole dataset.
Eigen::MatrixXf ComputeImageCosines(std::vector<NestedImage>& images, int threads) {
  const auto classifier = Classifier::Load(BuiltInModelPath(), threads);
  const v1::Model& model = classifier->model().data();
  std::vector<std::filesystem::path> paths;
  paths.reserve(images.size());
  for (const NestedImage& image : images) paths.push_back(image.path);
  std::vector<std::vector<float>> visuals(images.size());
  PhotoReader(model.encoder().side(), threads, {})
      .Read("", paths, [&](const ReadPhoto& photo, int worker) {
        visuals[photo.index] = Unpack(classifier->Describe(photo.decoded, worker).visual);
      });

  std::vector<NestedImage> readable;
  Eigen::MatrixXf vectors(model.standardisation().mean_size(), images.size());
  for (size_t i = 0; i < images.size(); ++i) {
    if (visuals[i].empty()) continue;
    vectors.col(readable.size()) = Eigen::VectorXf::Map(visuals[i].data(), visuals[i].size());
    readable.push_back(std::move(images[i]));
  }
  images = std::move(readable);
  if (images.empty()) return {};
  vectors.conservativeResize(Eigen::NoChange, images.size());
  vectors.colwise() -= vectors.rowwise().mean().eval();
  for (auto vector : vectors.colwise()) vector.normalize();
  return vectors.transpose() * vectors;
}

}  // namespace

bool IsOuterLevelDominant(std::vector<NestedImage> images, int threads) {
  images = Sample(std::move(images), kLevelSampleSize, /*seed=*/1);
  const Eigen::MatrixXf cosines = ComputeImageCosines(images, threads);
  std::vector<float> outer_effects;
  std::vector<float> margins;
  for (size_t i = 0; i < images.size(); ++i) {
    // Indexed by (same outer name, same inner name).
    Eigen::Array22f sums = Eigen::Array22f::Zero();
    Eigen::Array22f counts = Eigen::Array22f::Zero();
    for (size_t j = 0; j < images.size(); ++j) {
      const int same_outer = images[i].outer_name == images[j].outer_name ? 1 : 0;
      const int same_inner = images[i].inner_name == images[j].inner_name ? 1 : 0;
      sums(same_outer, same_inner) += cosines(j, i);
      ++counts(same_outer, same_inner);
    }
    if (counts.minCoeff() == 0) continue;
    const Eigen::Array22f means = sums / counts;
    const float outer_effect = means(1, 0) - means(0, 0);
    const float inner_effect = means(0, 1) - means(0, 0);
    outer_effects.push_back(outer_effect);
    margins.push_back(outer_effect - kMinEffectRatio * inner_effect);
  }
  return IsMeanSignificantlyPositive(outer_effects) && IsMeanSignificantlyPositive(margins);
}

}  // namespace semscene
