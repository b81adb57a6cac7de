#include "trainer/fit/tuning.h"

#include <utility>

#include "trainer/fit/calibration.h"

namespace semscene {

Tuned TuneSvms(std::vector<Axis> axes,
               const std::function<PairKernel(const std::vector<float>& settings)>& kernel_of,
               const Labels& labels, const FitOptions& options) {
  axes.push_back({{0.1F, 0.3F, 1, 3, 10, 30, 100}, 3});
  const std::vector<int> fold_of = AssignFolds(labels, kFolds, options.seed);
  KernelMatrix matrix(labels.size());
  Stage stage(options.progress, "Choosing the kernel", 0);
  std::vector<float> best = HillClimb(axes, labels.size(), [&](const std::vector<float>& settings) {
    stage.Step();
    matrix.Fill(kernel_of(settings), options.threads);
    const float cost = settings.back();
    return LeastCrossEntropy(OutOfFoldScores(matrix, labels, fold_of, cost, options.threads),
                             labels);
  });
  const float cost = best.back();
  best.pop_back();
  return {std::move(best), cost};
}

}  // namespace semscene
