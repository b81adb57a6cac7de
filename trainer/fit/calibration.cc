#include "trainer/fit/calibration.h"

#include <cmath>
#include <numeric>

namespace semscene {
namespace {

// A photo's scores, less their peak, over the temperature.
struct Logits {
  std::vector<double> values;
  size_t own = 0;
  size_t top = 0;
  double rest = 0;  // The sum of their exponentials, without the top's 1.
};

using PhotoLoss = double (*)(const Logits& logits, double doubt);

double ClassLoss(const Logits& logits, double doubt) {
  const double own = logits.values[logits.own];
  const double all = std::accumulate(logits.values.begin(), logits.values.end(), 0.0);
  return std::log1p(logits.rest) - std::lerp(own, (all - own) / (logits.values.size() - 1), doubt);
}

double ConfidenceLoss(const Logits& logits, double doubt) {
  const double wrong = logits.top == logits.own ? doubt : 1 - doubt;
  return std::log1p(logits.rest) - wrong * std::log(logits.rest);
}

double MeanLoss(const ScoreTable& scores, const Labels& labels, PhotoLoss loss,
                double temperature) {
  // As in Platt's method, n photos can justify a certainty of no more than (n + 1) / (n + 2).
  const double doubt = 1.0 / (labels.size() + 2);
  const std::vector<int> sizes = labels.ClassSizes();
  Logits logits{.values = std::vector<double>(labels.classes)};
  double sum = 0;
  for (size_t row = 0; row < scores.size(); ++row) {
    const std::vector<float>& all = scores[row];
    logits.own = labels.class_of[row];
    logits.top = TopClass(all);
    logits.rest = 0;
    for (size_t i = 0; i < all.size(); ++i) {
      logits.values[i] = (all[i] - all[logits.top]) / temperature;
      if (i != logits.top) logits.rest += std::exp(logits.values[i]);
    }
    sum += loss(logits, doubt) / sizes[logits.own];
  }
  return sum / labels.classes;
}

struct Minimum {
  float temperature;
  double loss;
};

Minimum Minimise(const ScoreTable& scores, const Labels& labels, PhotoLoss photo_loss) {
  // The loss has one minimum, so a step that gains nothing either way can be halved.
  Minimum best{0.25F, MeanLoss(scores, labels, photo_loss, 0.25)};
  for (float factor = 4; factor > 1.002F;) {
    const double before = best.loss;
    for (const float trial : {best.temperature * factor, best.temperature / factor}) {
      if (trial < 1e-4F || trial > 100) continue;
      const double loss = MeanLoss(scores, labels, photo_loss, trial);
      if (loss < best.loss) best = {trial, loss};
    }
    if (best.loss == before) factor = std::sqrt(factor);
  }
  return best;
}

}  // namespace

double LeastCrossEntropy(const ScoreTable& scores, const Labels& labels) {
  return Minimise(scores, labels, ClassLoss).loss;
}

float FitTemperature(const ScoreTable& scores, const Labels& labels) {
  return Minimise(scores, labels, ConfidenceLoss).temperature;
}

}  // namespace semscene
