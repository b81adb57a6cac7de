#include "trainer/fit/budgeted_svms.h"

#include <fmt/core.h>

#include <Eigen/Cholesky>
#include <algorithm>
#include <ranges>
#include <set>
#include <string>
#include <utility>

#include "base/parallel.h"
#include "trainer/fit/linear_svms.h"

namespace semscene {
namespace {

// Nyström's features: a vector for each photo, whose dot products are the kernel as far as the
// `basis` photos can express it. A linear SVM on them is a kernel SVM with those support images.
class BasisFeatures {
 public:
  BasisFeatures(const SvmProblem& problem, std::vector<uint32_t> basis, const FitOptions& options)
      : basis_(std::move(basis)), features_(problem.labels.size(), basis_.size() + 1) {
    const Eigen::Index size = basis_.size();
    Stage comparing(options.progress, "Comparing photos", features_.rows());
    ParallelFor(features_.rows(), options.threads, [&](size_t row, int) {
      const auto similarities = problem.database.Compare(problem.descriptions[row], basis_);
      for (Eigen::Index i = 0; i < size; ++i) {
        features_(row, i) = KernelValue(similarities[i], problem.kernel);
      }
      features_(row, size) = kBiasFeature;
      comparing.Step();
    });

    Eigen::MatrixXf among(size, size);
    for (Eigen::Index i = 0; i < size; ++i) among.col(i) = features_.row(basis_[i]).head(size);
    mean_ = among.rowwise().mean().transpose();
    // The ridge stops near copies from getting huge coefficients of opposite signs.
    for (float ridge = 0.01F;; ridge *= 4) {
      factor_.compute(among + ridge * Eigen::MatrixXf::Identity(size, size));
      if (factor_.info() == Eigen::Success) break;
    }

    const size_t blocks = RowBlocks(features_);
    Stage projecting(options.progress, "Projecting photos", blocks);
    ParallelFor(blocks, options.threads, [&](size_t index, int) {
      auto block = RowBlock(features_, index).leftCols(size);
      block.rowwise() -= mean_;
      factor_.matrixL().solveInPlace(block.transpose());
      projecting.Step();
    });
  }

  const RowMatrix& features() const { return features_; }

  v1::Svm ToSvm(const Eigen::RowVectorXf& weights) const {
    Eigen::MatrixXf coefficients = weights.head(basis_.size()).transpose();
    factor_.matrixU().solveInPlace(coefficients);
    v1::Svm svm;
    double bias = kBiasFeature * weights(basis_.size());
    for (size_t i = 0; i < basis_.size(); ++i) {
      svm.add_support(basis_[i]);
      svm.add_coefficients(coefficients(i));
      bias -= double{coefficients(i)} * mean_(i);
    }
    svm.set_bias(bias);
    return svm;
  }

 private:
  static constexpr float kBiasFeature = 0.3F;

  std::vector<uint32_t> basis_;
  RowMatrix features_;
  Eigen::RowVectorXf mean_;
  Eigen::LLT<Eigen::MatrixXf> factor_;
};

constexpr int kNoFold = -1;

// Uses neither the labels nor the descriptions of `held_out_fold`.
std::vector<uint32_t> ChooseBasis(const SvmProblem& problem, int held_out_fold,
                                  const FitOptions& options) {
  const Labels& labels = problem.labels;
  const auto is_held_out = [&](size_t row) { return problem.fold_of[row] == held_out_fold; };
  const auto sample_rows = [&](std::span<const uint32_t> rows, size_t count, uint64_t seed) {
    std::vector<uint32_t> sample = BalancedSample(labels.Subset(rows), count, seed);
    for (uint32_t& index : sample) index = rows[index];
    return sample;
  };
  std::vector<uint32_t> training_rows(std::from_range, problem.database.all_rows());
  std::erase_if(training_rows, is_held_out);
  const std::vector<uint32_t> even =
      sample_rows(training_rows, options.max_support / 4, options.seed);
  const BasisFeatures rough(problem, even, options);
  LinearSvms svms(rough.features(), labels, problem.cost, options);
  svms.LeaveOut(is_held_out);
  svms.Solve("Finding the hard photos", /*max_rounds=*/6);

  std::set<uint32_t> basis(even.begin(), even.end());
  basis.insert_range(
      sample_rows(svms.Support(), options.max_support - basis.size(), options.seed + 1));
  return {basis.begin(), basis.end()};
}

// Fits without `held_out_fold`. Stores that fold's scores in `fitted`, or for kNoFold the SVMs.
void FitWithoutFold(const SvmProblem& problem, int held_out_fold, const FitOptions& options,
                    FittedSvms& fitted) {
  const BasisFeatures basis(problem, ChooseBasis(problem, held_out_fold, options), options);
  LinearSvms svms(basis.features(), problem.labels, problem.cost, options);
  const auto is_held_out = [&](size_t row) { return problem.fold_of[row] == held_out_fold; };
  svms.LeaveOut(is_held_out);
  const std::string stage = held_out_fold == kNoFold
                                ? "Training the SVMs"
                                : fmt::format("Cross-validating, fold {}", held_out_fold + 1);
  const auto [scores, converged] = svms.Solve(stage, options.max_solver_rounds);
  fitted.converged &= converged;
  for (size_t row = 0; row < problem.labels.size(); ++row) {
    if (is_held_out(row))
      fitted.out_of_fold[row] = {scores.row(row).begin(), scores.row(row).end()};
  }
  if (held_out_fold != kNoFold) return;
  for (int id = 0; id < problem.labels.classes; ++id) {
    fitted.svms.push_back(basis.ToSvm(svms.weights().row(id)));
  }
}

bool HasEnoughScores(const ScoreTable& out_of_fold, const Labels& labels) {
  constexpr size_t kMinScoredImages = 4000;
  constexpr int kMinScoredImagesPerClass = 30;
  const Labels scored = labels.Subset(ListScoredRows(out_of_fold));
  return scored.size() >= kMinScoredImages &&
         std::ranges::min(scored.ClassSizes()) >= kMinScoredImagesPerClass;
}

}  // namespace

FittedSvms FitBudgetedSvms(const SvmProblem& problem, const FitOptions& options) {
  FittedSvms fitted{.out_of_fold = ScoreTable(problem.labels.size())};
  FitWithoutFold(problem, kNoFold, options, fitted);
  for (int fold = 0; fold < kFolds && !HasEnoughScores(fitted.out_of_fold, problem.labels);
       ++fold) {
    FitWithoutFold(problem, fold, options, fitted);
  }
  return fitted;
}

}  // namespace semscene
