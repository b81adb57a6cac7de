#include <cmath>

#include "core/simd/simd.h"
#include "trainer/compare/baselines.h"
#include "trainer/fit/calibration.h"
#include "trainer/fit/fit_options.h"
#include "trainer/fit/hill_climb.h"

namespace semscene {
namespace {

// The weights are a combination of the training vectors, so only dot products are needed, and
// there are fewer photos than elements.
class LogisticRegression {
 public:
  LogisticRegression(const Vectors& vectors, const Split& split)
      : labels_(split.labels),
        width_(simd::RoundUp(labels_.classes, simd::kFloatBlock)),
        stride_(simd::RoundUp(vectors.front().size(), simd::kFloatBlock)) {
    for (const uint32_t row : split.train) {
      training_.insert(training_.end(), vectors[row].begin(), vectors[row].end());
      training_.resize(simd::RoundUp(training_.size(), stride_));
    }
    for (const uint32_t row : split.train) AppendProducts(vectors[row], gram_);
    // The loss curves by at most half of the Gram matrix's largest eigenvalue, over its size. The
    // Frobenius norm bounds that.
    double squares = 0;
    for (const double product : gram_) squares += product * product;
    curvature_ = std::sqrt(squares) / labels_.size() / 2;
  }

  // Nesterov's method on the mean cross-entropy of the photos that `counts`, plus penalty·|w|²/2.
  std::vector<float> Fit(float penalty, const auto& counts) const {
    const float root = std::sqrt(penalty / (curvature_ + penalty));
    const float momentum = (1 - root) / (1 + root);
    std::vector<float> coefficients(labels_.size() * width_);
    std::vector<float> ahead = coefficients;
    for (int step = 0; step < 8 / root; ++step) {
      std::vector<float> errors = Scores(gram_, ahead);
      simd::SoftmaxRows(errors, width_, labels_.classes);
      for (size_t row = 0; row < labels_.size(); ++row) {
        if (!counts(row)) continue;
        errors[row * width_ + labels_.class_of[row]] -= 1;
        for (size_t i = row * width_; i < (row + 1) * width_; ++i) {
          const float slope = errors[i] / labels_.size() + penalty * ahead[i];
          const float next = ahead[i] - slope / (curvature_ + penalty);
          ahead[i] = next + momentum * (next - coefficients[i]);
          coefficients[i] = next;
        }
      }
    }
    return coefficients;
  }

  std::vector<float> ScoresOf(const std::vector<float>& vector,
                              const std::vector<float>& coefficients) const {
    std::vector<float> products;
    AppendProducts(vector, products);
    std::vector<float> scores = Scores(products, coefficients);
    scores.resize(labels_.classes);
    return scores;
  }

  float curvature() const { return curvature_; }

 private:
  // With each training vector. The constant stands for the bias.
  void AppendProducts(std::vector<float> vector, std::vector<float>& products) const {
    vector.resize(stride_);
    std::vector<float> row(labels_.size());
    simd::MultiplyVector(training_.data(), vector, row);
    for (const float product : row) products.push_back(product + 0.1F);
  }

  std::vector<float> Scores(const std::vector<float>& products,
                            const std::vector<float>& coefficients) const {
    const size_t rows = products.size() / labels_.size();
    std::vector<float> scores(rows * width_);
    simd::MultiplyAdd({products.data(), rows, labels_.size(), labels_.size(), 1},
                      coefficients.data(), width_, scores.data());
    return scores;
  }

  const Labels& labels_;
  size_t width_;
  size_t stride_;
  std::vector<float> training_;  // [photo][element, padded].
  std::vector<float> gram_;
  float curvature_ = 0;
};

}  // namespace

Guesses GuessByLinearClassifier(const Vectors& vectors, const Split& split) {
  const LogisticRegression regression(vectors, split);
  const std::vector<int> fold_of = AssignFolds(split.labels, kFolds, split.seed);
  // The penalty is tuned as a share of the curvature, by the same measure as our own settings.
  const Axis shares{{3e-5F, 1e-4F, 3e-4F, 1e-3F, 3e-3F, 0.01F, 0.03F, 0.1F, 0.3F, 1}, 2};
  const std::vector<float> best =
      HillClimb({shares}, fold_of.size(), [&](const std::vector<float>& share) {
        ScoreTable scores(split.train.size());
        for (int fold = 0; fold < kFolds; ++fold) {
          const auto fitted = regression.Fit(share[0] * regression.curvature(),
                                             [&](size_t row) { return fold_of[row] != fold; });
          for (size_t row = 0; row < scores.size(); ++row) {
            if (fold_of[row] == fold)
              scores[row] = regression.ScoresOf(vectors[split.train[row]], fitted);
          }
        }
        return LeastCrossEntropy(scores, split.labels);
      });

  const auto fitted = regression.Fit(best[0] * regression.curvature(), [](size_t) { return true; });
  Guesses guesses;
  for (const uint32_t row : split.test) {
    guesses.push_back(TopClass(regression.ScoresOf(vectors[row], fitted)));
  }
  return guesses;
}

}  // namespace semscene
