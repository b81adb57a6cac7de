#include "report/evaluation_text.h"

#include <fmt/core.h>

#include "base/text.h"
#include "report/text_table.h"

namespace semscene {
namespace {

constexpr size_t kWidestMatrixLine = 120;

// The class that most of the mistakes in row `own` went to, with their number.
std::string MostTakenFor(const v1::Evaluation& evaluation, int own) {
  int most = 0;
  std::string text;
  for (int id = 0; id < evaluation.classes_size(); ++id) {
    const int count = evaluation.classes(own).predicted(id);
    if (id == own || count <= most) continue;
    most = count;
    text = fmt::format("{} ({})", evaluation.classes(id).name(), count);
  }
  return text;
}

std::string ClassTable(const v1::Evaluation& evaluation, bool with_matrix) {
  TextRows rows{{"class", "photos", "precision", "recall", "(none)",
                 with_matrix ? "taken for:" : "most often taken for"}};
  for (int id = 0; id < evaluation.classes_size(); ++id) {
    const v1::ClassEvaluation& row = evaluation.classes(id);
    if (with_matrix) rows.front().push_back(row.name());
    if (row.photos() == 0) continue;
    rows.push_back({row.name(), std::to_string(row.photos()),
                    row.has_precision() ? Percent(row.precision()) : ".", Percent(row.accuracy()),
                    std::to_string(row.none()), with_matrix ? "" : MostTakenFor(evaluation, id)});
    if (!with_matrix) continue;
    for (const int count : row.predicted()) {
      rows.back().push_back(count == 0 ? "." : std::to_string(count));
    }
  }
  return TextTable(rows);
}

// Returns a line, or an empty string if the model was trained on none of the photos.
std::string DescribeTrainingImages(const v1::Evaluation& evaluation) {
  const int count = evaluation.training_images();
  if (count == 0) return "";
  const bool is_included = evaluation.training_images_included();
  const int copy_count = evaluation.training_near_duplicates();
  return fmt::format("{} {} photo{} that the model was trained on{}{}\n",
                     is_included ? "Included" : "Excluded", count, count == 1 ? "" : "s",
                     copy_count == 0 ? "" : fmt::format(" (near-duplicates: {})", copy_count),
                     is_included ? "; the figures are optimistic" : "");
}

}  // namespace

std::string EvaluationText(const v1::Evaluation& evaluation) {
  std::string classes = ClassTable(evaluation, /*with_matrix=*/true);
  if (DisplayWidth(classes.substr(0, classes.find('\n'))) > kWidestMatrixLine) {
    classes = ClassTable(evaluation, /*with_matrix=*/false);
  }
  TextRows totals{{"Mean class accuracy", Percent(evaluation.mean_class_accuracy())},
                  {"Labelled (none)", Percent(evaluation.none_share())},
                  {"Calibration error", fmt::format("{:.3f}", evaluation.calibration_error())}};
  if (evaluation.labelled_pixels() > 0) {
    totals.push_back({"Labelled pixels right", Percent(evaluation.pixel_accuracy())});
  }
  return fmt::format("Model {} ({}) on {} photos\n{}\n{}\n{}", evaluation.model(),
                     evaluation.model_version(), evaluation.photos(),
                     DescribeTrainingImages(evaluation), classes, TextTable(totals));
}

}  // namespace semscene
