#include "trainer/evaluation_summary.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "base/text.h"
#include "core/description/messages.h"

namespace semscene {
namespace {

void TallyClasses(const v1::Model& model, std::span<const PhotoOutcome> outcomes,
                  v1::Evaluation& evaluation) {
  for (const std::string& name : model.classes()) {
    v1::ClassEvaluation& row = *evaluation.add_classes();
    row.set_name(name);
    row.mutable_predicted()->Resize(model.classes_size(), 0);
  }
  std::vector<int> given(model.classes_size());
  int none = 0;
  for (const PhotoOutcome& outcome : outcomes) {
    v1::ClassEvaluation& row = *evaluation.mutable_classes(outcome.truth);
    row.set_photos(row.photos() + 1);
    row.set_predicted(outcome.predicted, row.predicted(outcome.predicted) + 1);
    ++given[outcome.predicted];
    if (outcome.familiar) continue;
    row.set_none(row.none() + 1);
    ++none;
  }
  evaluation.set_none_share(1.0 * none / outcomes.size());

  int present = 0;
  double total = 0;
  for (int id = 0; id < model.classes_size(); ++id) {
    v1::ClassEvaluation& row = *evaluation.mutable_classes(id);
    if (given[id] > 0) row.set_precision(1.0 * row.predicted(id) / given[id]);
    if (row.photos() == 0) continue;
    row.set_accuracy(1.0 * row.predicted(id) / row.photos());
    total += row.accuracy();
    ++present;
  }
  evaluation.set_mean_class_accuracy(total / present);
}

void TallyCalibration(std::span<const PhotoOutcome> outcomes, v1::Evaluation& evaluation) {
  struct Totals {
    int photos = 0;
    int right = 0;
    double confidence = 0;
  };
  std::array<Totals, kCalibrationBins> bins{};
  for (const PhotoOutcome& outcome : outcomes) {
    Totals& bin = bins[std::min<int>(outcome.confidence * kCalibrationBins, kCalibrationBins - 1)];
    ++bin.photos;
    bin.right += outcome.predicted == outcome.truth ? 1 : 0;
    bin.confidence += outcome.confidence;
  }
  double gaps = 0;
  for (const Totals& totals : bins) {
    v1::CalibrationBin& bin = *evaluation.add_calibration();
    if (totals.photos == 0) continue;
    bin.set_photos(totals.photos);
    bin.set_confidence(totals.confidence / totals.photos);
    bin.set_accuracy(1.0 * totals.right / totals.photos);
    gaps += std::abs(totals.confidence - totals.right);
  }
  evaluation.set_calibration_error(gaps / outcomes.size());
}

void TallyMistakes(const v1::Model& model, std::span<const PhotoOutcome> outcomes,
                   v1::Evaluation& evaluation) {
  std::vector<const PhotoOutcome*> wrong;
  for (const PhotoOutcome& outcome : outcomes) {
    if (outcome.predicted != outcome.truth) wrong.push_back(&outcome);
  }
  evaluation.set_mistakes(wrong.size());
  std::ranges::stable_sort(wrong, std::greater(), &PhotoOutcome::confidence);
  wrong.resize(std::min(wrong.size(), kMistakesListed));
  for (const PhotoOutcome* outcome : wrong) {
    v1::Mistake& mistake = *evaluation.add_worst_mistakes();
    mistake.set_path(Printable(outcome->path));
    mistake.set_true_class(model.classes(outcome->truth));
    mistake.set_top_class(model.classes(outcome->predicted));
    mistake.set_confidence(outcome->confidence);
    mistake.set_true_probability(outcome->true_probability);
    mistake.set_none(!outcome->familiar);
    *mistake.mutable_concept_map() = ToMessage(outcome->map, model.vocabulary());
  }
}

}  // namespace

v1::Evaluation SummariseOutcomes(const v1::Model& model, std::span<const PhotoOutcome> outcomes) {
  v1::Evaluation evaluation;
  evaluation.set_photos(outcomes.size());
  TallyClasses(model, outcomes, evaluation);
  TallyCalibration(outcomes, evaluation);
  TallyMistakes(model, outcomes, evaluation);

  Agreement pixels;
  for (const PhotoOutcome& outcome : outcomes) {
    pixels.labelled += outcome.pixels.labelled;
    pixels.right += outcome.pixels.right;
  }
  evaluation.set_labelled_pixels(pixels.labelled);
  if (pixels.labelled > 0) evaluation.set_pixel_accuracy(1.0 * pixels.right / pixels.labelled);
  return evaluation;
}

}  // namespace semscene
