#include "trainer/fit/linear_svms.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "base/parallel.h"
#include "trainer/fit/random.h"

namespace semscene {
namespace {

// In units of the margin.
constexpr float kTolerance = 0.1F;
constexpr size_t kLeastViolatorsAdded = 1000;
constexpr int kMostPasses = 12;

}  // namespace

LinearSvms::LinearSvms(const RowMatrix& features, const Labels& labels, double cost,
                       const FitOptions& options)
    : features_(features),
      labels_(labels),
      options_(options),
      cost_(cost),
      left_out_(labels.size()),
      squared_lengths_(features.rowwise().squaredNorm()),
      alphas_(RowMatrix::Zero(labels.classes, features.rows())),
      weights_(RowMatrix::Zero(labels.classes, features.cols())) {
  for (const int members : labels.ClassSizes()) {
    member_costs_.push_back(cost * MemberWeight(members, labels.size(), labels.classes));
  }
}

float LinearSvms::Ceiling(size_t row, int class_id) const {
  if (left_out_[row]) return 0;
  return labels_.class_of[row] == class_id ? member_costs_[class_id] : cost_;
}

float LinearSvms::Violation(size_t row, int class_id, float score) const {
  const float slope = 1 - Sign(row, class_id) * score;
  const float alpha = alphas_(class_id, row);
  return (slope > 0 ? alpha < Ceiling(row, class_id) : alpha > 0) ? slope : 0;
}

void LinearSvms::SetAlpha(size_t row, int class_id, float alpha) {
  const float change = alpha - std::exchange(alphas_(class_id, row), alpha);
  if (change != 0) weights_.row(class_id) += change * Sign(row, class_id) * features_.row(row);
}

void LinearSvms::LeaveOut(const std::function<bool(size_t)>& left_out) {
  for (size_t row = 0; row < labels_.size(); ++row) {
    if (!left_out(row)) continue;
    left_out_[row] = true;
    for (int class_id = 0; class_id < labels_.classes; ++class_id) SetAlpha(row, class_id, 0);
  }
}

std::vector<uint32_t> LinearSvms::Support() const {
  std::vector<uint32_t> rows;
  for (uint32_t row = 0; row < labels_.size(); ++row) {
    if (alphas_.col(row).maxCoeff() > 0) rows.push_back(row);
  }
  return rows;
}

RowMatrix LinearSvms::Scores() const {
  RowMatrix scores(features_.rows(), labels_.classes);
  ParallelFor(RowBlocks(scores), options_.threads, [&](size_t index, int) {
    RowBlock(scores, index).noalias() = RowBlock(features_, index) * weights_.transpose();
  });
  return scores;
}

std::vector<uint32_t> LinearSvms::WorkingSet(int class_id, const RowMatrix& scores,
                                             std::mt19937_64& random) const {
  std::vector<uint32_t> rows;
  std::vector<uint32_t> violators;
  std::vector<float> violations(labels_.size());
  for (uint32_t row = 0; row < labels_.size(); ++row) {
    violations[row] = std::abs(Violation(row, class_id, scores(row, class_id)));
    if (alphas_(class_id, row) > 0) {
      rows.push_back(row);
    } else if (violations[row] > 0) {
      violators.push_back(row);
    }
  }
  if (std::ranges::max(violations) < kTolerance) return {};

  Shuffle(violators, random);  // At the start, all tie.
  std::ranges::stable_sort(violators, std::greater(),
                           [&](uint32_t row) { return violations[row]; });
  violators.resize(std::min(violators.size(), std::max(kLeastViolatorsAdded, rows.size())));
  rows.insert(rows.end(), violators.begin(), violators.end());
  return rows;
}

void LinearSvms::Descend(int class_id, std::vector<uint32_t> rows, std::mt19937_64& random) {
  for (int pass = 0; pass < kMostPasses; ++pass) {
    Shuffle(rows, random);
    float worst = 0;
    std::vector<uint32_t> unsettled;
    for (const uint32_t row : rows) {
      const float score = features_.row(row).dot(weights_.row(class_id));
      const float violation = Violation(row, class_id, score);
      worst = std::max(worst, std::abs(violation));
      const float alpha = alphas_(class_id, row) + violation / squared_lengths_(row);
      SetAlpha(row, class_id, std::clamp(alpha, 0.0F, Ceiling(row, class_id)));
      const bool far_from_margin = std::abs(1 - Sign(row, class_id) * score) > 2 * kTolerance;
      if (violation != 0 || !far_from_margin || pass == 0) unsettled.push_back(row);
    }
    if (worst < kTolerance / 2) return;
    rows = std::move(unsettled);
  }
}

LinearSvms::Solution LinearSvms::Solve(std::string_view stage, int max_rounds) {
  Stage steps(options_.progress, stage, 0);
  for (int round = 0;; ++round) {
    RowMatrix scores = Scores();
    std::atomic<bool> solved = true;
    ParallelFor(labels_.classes, options_.threads, [&](size_t class_id, int) {
      std::mt19937_64 random(options_.seed + round * labels_.classes + class_id);
      std::vector<uint32_t> rows = WorkingSet(class_id, scores, random);
      if (rows.empty()) return;
      solved = false;
      if (round < max_rounds) Descend(class_id, std::move(rows), random);
    });
    if (solved || round == max_rounds) return {std::move(scores), solved};
    steps.Step();
  }
}

}  // namespace semscene
