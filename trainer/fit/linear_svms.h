#pragma once

#include <Eigen/Core>
#include <functional>
#include <random>
#include <string_view>
#include <vector>

#include "trainer/fit/fit_options.h"
#include "trainer/fit/labels.h"

namespace semscene {

using RowMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// Work on a matrix is shared out in blocks of a fixed size, so that threads change no result.
inline constexpr Eigen::Index kRowsInBlock = 512;
inline size_t RowBlocks(const RowMatrix& matrix) {
  return (matrix.rows() + kRowsInBlock - 1) / kRowsInBlock;
}
auto RowBlock(auto& matrix, Eigen::Index index) {
  const Eigen::Index first = index * kRowsInBlock;
  return matrix.middleRows(first, std::min(kRowsInBlock, matrix.rows() - first));
}

// One-against-rest linear SVMs, by dual coordinate descent (Hsieh et al., 2008). Each round trains
// on a working set, then scores every photo and adds those that violate their margins.
class LinearSvms {
 public:
  // `features` has a row for each photo. The arguments must outlive it.
  LinearSvms(const RowMatrix& features, const Labels& labels, double cost,
             const FitOptions& options);

  struct Solution {
    RowMatrix scores;  // [photo][class].
    bool converged = false;
  };

  // Resumes from the current weights, for at most `max_rounds` rounds.
  Solution Solve(std::string_view stage, int max_rounds);

  // Forgets these photos. Solve() then trains without them.
  void LeaveOut(const std::function<bool(size_t row)>& left_out);

  const RowMatrix& weights() const { return weights_; }  // [class][feature].

  // The photos that bear on any class's weights, ascending.
  std::vector<uint32_t> Support() const;

 private:
  float Sign(size_t row, int class_id) const { return labels_.class_of[row] == class_id ? 1 : -1; }
  float Ceiling(size_t row, int class_id) const;
  // The dual's slope for this photo, or 0 where a bound stops it from being followed.
  float Violation(size_t row, int class_id, float score) const;
  void SetAlpha(size_t row, int class_id, float alpha);

  RowMatrix Scores() const;
  // Empty if the class is solved.
  std::vector<uint32_t> WorkingSet(int class_id, const RowMatrix& scores,
                                   std::mt19937_64& random) const;
  void Descend(int class_id, std::vector<uint32_t> rows, std::mt19937_64& random);

  const RowMatrix& features_;
  const Labels& labels_;
  const FitOptions& options_;
  float cost_;
  std::vector<float> member_costs_;  // For each class.
  std::vector<bool> left_out_;
  Eigen::VectorXf squared_lengths_;
  RowMatrix alphas_;  // [class][photo].
  RowMatrix weights_;
};

}  // namespace semscene
