#include "trainer/fit/svm.h"

#include <libsvm/svm.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <numeric>

#include "base/parallel.h"

namespace semscene {

// A row is its number from 1, the kernel's values, and an end mark.
KernelMatrix::KernelMatrix(size_t size) : size_(size), nodes_(size * (size + 2)) {
  static std::once_flag once;
  std::call_once(once, svm_set_print_string_function, [](const char*) {});
}

KernelMatrix::~KernelMatrix() = default;

const svm_node* KernelMatrix::Nodes(size_t row) const { return &nodes_[row * (size_ + 2)]; }

void KernelMatrix::Fill(const PairKernel& value, int threads) {
  ParallelFor(size_, threads, [&](size_t i, int) {
    svm_node* row = &nodes_[i * (size_ + 2)];
    row[0] = {0, i + 1.0};
    for (size_t j = 0; j < size_; ++j) row[j + 1] = {static_cast<int>(j + 1), value(i, j)};
    row[size_ + 1] = {-1, 0};
  });
}

v1::Svm KernelMatrix::TrainSvm(const Labels& labels, std::span<const uint32_t> rows, int class_id,
                               double cost, double member_weight) const {
  // With labels +1 and -1, libsvm makes positive scores mean +1 whichever comes first.
  std::vector<double> signs;
  std::vector<svm_node*> samples;
  for (const uint32_t row : rows) {
    signs.push_back(labels.class_of[row] == class_id ? 1 : -1);
    samples.push_back(const_cast<svm_node*>(Nodes(row)));
  }
  v1::Svm svm;
  const double members = std::ranges::count(signs, 1);
  if (members == 0 || members == rows.size()) {
    svm.set_bias(members == 0 ? -1 : 1);
    return svm;
  }

  int positive = 1;
  if (member_weight == 0) member_weight = MemberWeight(members, rows.size(), labels.classes);
  const svm_problem problem{static_cast<int>(rows.size()), signs.data(), samples.data()};
  const svm_parameter parameters{.svm_type = C_SVC,
                                 .kernel_type = PRECOMPUTED,
                                 .cache_size = 200,
                                 .eps = 1e-3,
                                 .C = cost,
                                 .nr_weight = 1,
                                 .weight_label = &positive,
                                 .weight = &member_weight,
                                 .shrinking = 1};
  const auto destroy = [](svm_model* model) { svm_free_and_destroy_model(&model); };
  const std::unique_ptr<svm_model, decltype(destroy)> model(svm_train(&problem, &parameters));
  for (int i = 0; i < model->l; ++i) {
    svm.add_support(rows[model->sv_indices[i] - 1]);
    svm.add_coefficients(model->sv_coef[0][i]);
  }
  svm.set_bias(-model->rho[0]);
  return svm;
}

double KernelMatrix::Score(const v1::Svm& svm, size_t row) const {
  return SvmScore(svm, [&](size_t other) { return Nodes(row)[other + 1].value; });
}

std::vector<v1::Svm> TrainSvms(const KernelMatrix& kernel, const Labels& labels, double cost,
                               int threads) {
  std::vector<uint32_t> rows(labels.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<v1::Svm> svms(labels.classes);
  ParallelFor(svms.size(), threads, [&](size_t class_id, int) {
    svms[class_id] = kernel.TrainSvm(labels, rows, class_id, cost);
  });
  return svms;
}

ScoreTable OutOfFoldScores(const KernelMatrix& kernel, const Labels& labels,
                           std::span<const int> fold_of, double cost, int threads) {
  const size_t folds = std::ranges::max(fold_of) + 1;
  ScoreTable scores(labels.size(), std::vector<float>(labels.classes));
  ParallelFor(folds * labels.classes, threads, [&](size_t task, int) {
    const int fold = task / labels.classes;
    const int class_id = task % labels.classes;
    std::vector<uint32_t> others;
    for (uint32_t row = 0; row < labels.size(); ++row) {
      if (fold_of[row] != fold) others.push_back(row);
    }
    const v1::Svm svm = kernel.TrainSvm(labels, others, class_id, cost);
    for (size_t row = 0; row < labels.size(); ++row) {
      if (fold_of[row] == fold) scores[row][class_id] = kernel.Score(svm, row);
    }
  });
  return scores;
}

}  // namespace semscene
