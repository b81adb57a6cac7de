#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "semscene/v1/model.pb.h"
#include "trainer/fit/labels.h"

struct svm_node;

namespace semscene {

// The kernel between two photos, known by their rows.
using PairKernel = std::function<float(size_t, size_t)>;

// The kernel between every two of a set of photos, in libsvm's precomputed form: 16 bytes a pair.
// Const methods are thread-safe.
class KernelMatrix {
 public:
  explicit KernelMatrix(size_t size);
  ~KernelMatrix();

  // Sets element (i, j) to value(i, j).
  void Fill(const PairKernel& value, int threads);

  // Trains class `class_id` against the rest, on `rows` alone, through libsvm. An error on one of
  // its members costs `member_weight` times `cost`; if that is 0, MemberWeight() among `rows`.
  v1::Svm TrainSvm(const Labels& labels, std::span<const uint32_t> rows, int class_id, double cost,
                   double member_weight = 0) const;

  double Score(const v1::Svm& svm, size_t row) const;

  // Row `row` as libsvm takes it.
  const svm_node* Nodes(size_t row) const;

 private:
  size_t size_;
  std::vector<svm_node> nodes_;
};

// The decision value for a photo whose kernel with photo i is kernel_with(i).
double SvmScore(const v1::Svm& svm, auto kernel_with) {
  double score = svm.bias();
  for (int i = 0; i < svm.support_size(); ++i) {
    score += svm.coefficients(i) * kernel_with(svm.support(i));
  }
  return score;
}

// One SVM for each class, trained on all the photos.
std::vector<v1::Svm> TrainSvms(const KernelMatrix& kernel, const Labels& labels, double cost,
                               int threads);

// Each photo's scores from SVMs that were trained on the other folds.
ScoreTable OutOfFoldScores(const KernelMatrix& kernel, const Labels& labels,
                           std::span<const int> fold_of, double cost, int threads);

}  // namespace semscene
