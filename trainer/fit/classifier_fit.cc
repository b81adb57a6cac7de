#include "trainer/fit/classifier_fit.h"

#include <algorithm>

#include "base/parallel.h"
#include "core/kernel/database.h"
#include "trainer/fit/budgeted_svms.h"
#include "trainer/fit/calibration.h"
#include "trainer/fit/tuning.h"

namespace semscene {
namespace {

constexpr size_t kTuningPhotos = 1500;

enum Setting { kConceptWeight, kRelationWeight, kSigmaSquared };

std::vector<Axis> SettingAxes(const KernelChoice& choice, bool has_objects) {
  std::vector<Axis> axes{{{choice.given.concept_weight()}},
                         {{choice.given.relation_weight()}},
                         {{0.03125F, 0.0625F, 0.125F, 0.25F, 0.5F, 1, 2, 4}, 4}};
  if (has_objects && choice.fit_concept_weight) {
    axes[kConceptWeight] = {{0, 0.05F, 0.1F, 0.2F, 0.3F, 0.45F, 0.6F}, 2};
  }
  if (has_objects && choice.fit_relation_weight) {
    axes[kRelationWeight] = {{0, 0.02F, 0.05F, 0.1F, 0.2F, 0.3F}, 1};
  }
  return axes;
}

v1::Kernel KernelOf(const std::vector<float>& settings, v1::Kernel kernel) {
  kernel.set_visual_weight(
      std::max(0.0F, 1 - settings[kConceptWeight] - settings[kRelationWeight]));
  kernel.set_concept_weight(settings[kConceptWeight]);
  kernel.set_relation_weight(settings[kRelationWeight]);
  kernel.set_sigma_squared(settings[kSigmaSquared]);
  return kernel;
}

// Between every two of some photos.
class SimilarityTable {
 public:
  SimilarityTable(std::span<const Description> descriptions, const DescriptionDatabase& database,
                  std::span<const uint32_t> rows, int threads)
      : rows_(rows.size()) {
    ParallelFor(rows.size(), threads,
                [&](size_t i, int) { rows_[i] = database.Compare(descriptions[rows[i]], rows); });
  }

  PairKernel Under(const v1::Kernel& kernel) const {
    return [this, kernel](size_t i, size_t j) { return KernelValue(rows_[i][j], kernel); };
  }

 private:
  std::vector<std::vector<Similarity>> rows_;
};

FittedSvms FitExactSvms(const SvmProblem& problem, const FitOptions& options) {
  const Stage stage(options.progress, "Training the SVMs", 0);
  KernelMatrix matrix(problem.labels.size());
  matrix.Fill(SimilarityTable(problem.descriptions, problem.database, problem.database.all_rows(),
                              options.threads)
                  .Under(problem.kernel),
              options.threads);
  return {TrainSvms(matrix, problem.labels, problem.cost, options.threads),
          OutOfFoldScores(matrix, problem.labels, problem.fold_of, problem.cost, options.threads)};
}

}  // namespace

void KernelChoice::FixWeights(float concepts, float relations) {
  given.set_concept_weight(concepts);
  given.set_relation_weight(relations);
  fit_concept_weight = fit_relation_weight = false;
}

KernelChoice PapersKernel() {
  KernelChoice choice;
  choice.given.set_visual_by_distance(true);
  choice.FixWeights(1.0F / 3, 1.0F / 3);
  return choice;
}

bool FitClassifier(std::span<const Description> descriptions, const Labels& labels,
                   const KernelChoice& choice, const FitOptions& options, v1::Model& model) {
  const DescriptionDatabase database(descriptions, choice.given);
  const std::vector<uint32_t> sample = BalancedSample(labels, kTuningPhotos, options.seed);
  const SimilarityTable table(descriptions, database, sample, options.threads);
  const Tuned tuned = TuneSvms(
      SettingAxes(choice, !descriptions.front().objects.concepts.empty()),
      [&](const auto& settings) { return table.Under(KernelOf(settings, choice.given)); },
      labels.Subset(sample), options);
  *model.mutable_kernel() = KernelOf(tuned.settings, choice.given);

  const SvmProblem problem{descriptions,   database,   labels,
                           model.kernel(), tuned.cost, AssignFolds(labels, kFolds, options.seed)};
  FittedSvms fitted = labels.size() <= options.max_support ? FitExactSvms(problem, options)
                                                           : FitBudgetedSvms(problem, options);
  model.mutable_svms()->Assign(fitted.svms.begin(), fitted.svms.end());
  const Labels scored_labels = labels.Subset(ListScoredRows(fitted.out_of_fold));
  std::erase(fitted.out_of_fold, std::vector<float>());
  model.set_temperature(FitTemperature(fitted.out_of_fold, scored_labels));

  v1::TrainingRecord& record = *model.mutable_training();
  record.set_seed(options.seed);
  record.set_max_support(options.max_support);
  record.set_cost(tuned.cost);
  record.set_folds(kFolds);
  record.set_fixed_weights(!choice.fit_concept_weight && !choice.fit_relation_weight);
  const std::vector<float> accuracies = ClassAccuracies(fitted.out_of_fold, scored_labels);
  record.mutable_accuracy()->Assign(accuracies.begin(), accuracies.end());
  return fitted.converged;
}

}  // namespace semscene
