#include "trainer/fit/copies.h"

#include <Eigen/Core>
#include <cmath>
#include <map>
#include <numbers>
#include <set>

#include "base/parallel.h"
#include "trainer/fit/fit_options.h"
#include "trainer/fit/near_duplicate_index.h"

namespace semscene {
namespace {

// For each photo, the first that looks the same, which may be itself.
std::vector<int> FirstLookalikes(const v1::Model& model, std::span<const Description> descriptions,
                                 int threads) {
  NearDuplicateIndex index(descriptions.front().visual.values.size(), descriptions.size());
  for (const v1::TrainingImage& image : model.images()) {
    index.Add(descriptions[index.size()].visual, image.outline(), image.class_id());
  }
  std::vector<int> first(index.size());
  ParallelFor(index.size(), threads, [&](size_t row, int) {
    const auto query = index.Prepare(descriptions[row].visual, model.images(row).outline());
    first[row] = index.FindFirstMatch(query, row).value_or(row);
  });
  return first;
}

}  // namespace

std::string Outline(const Image& square) {
  const int side = square.size.width;
  using Pixels = Eigen::Matrix<uint8_t, 3, Eigen::Dynamic>;
  const Eigen::MatrixXf grey = Eigen::Map<const Pixels>(square.pixels.data(), 3, side * side)
                                   .cast<float>()
                                   .colwise()
                                   .mean()
                                   .reshaped(side, side);
  const Eigen::MatrixXf waves =
      Eigen::MatrixXf::NullaryExpr(kOutlineTerms, side, [side](auto term, auto at) {
        return std::cos(std::numbers::pi_v<float> * term * (at + 0.5F) / side) / side;
      });
  const Eigen::MatrixXf terms = waves * grey * waves.transpose();
  std::string outline;
  // A term this small, in grey levels, is rounding noise.
  for (const float term : terms.reshaped()) {
    outline += static_cast<char>(std::abs(term) < 0.01F ? 0 : std::copysign(1.0F, term));
  }
  return outline;
}

Labels GroupCopies(const v1::Model& model, std::span<const Description> descriptions, int threads) {
  Labels labels{.classes = model.classes_size(),
                .group_of = FirstLookalikes(model, descriptions, threads)};
  std::vector<std::set<int>> groups_in_class(labels.classes);
  for (const v1::TrainingImage& image : model.images()) {
    int& group = labels.group_of[labels.size()];
    group = labels.group_of[group];
    groups_in_class[image.class_id()].insert(group);
    labels.class_of.push_back(image.class_id());
  }
  std::map<std::string_view, int> first_with_hash;
  for (int row = 0; row < model.images_size(); ++row) {
    const int first =
        first_with_hash.try_emplace(model.images(row).content_hash(), row).first->second;
    if (first != row) {
      labels.group_of[row] = labels.group_of[first];
    } else if (groups_in_class[labels.class_of[row]].size() < kFolds - 1) {
      labels.group_of[row] = row;
    }
  }
  return labels;
}

}  // namespace semscene
