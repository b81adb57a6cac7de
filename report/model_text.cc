#include "report/model_text.h"

#include <fmt/format.h>

#include <numeric>

#include "core/encoder/encoder.h"
#include "report/text_table.h"

namespace semscene {

std::string ModelText(const Model& model) {
  const v1::Model& data = model.data();
  const v1::Encoder& encoder = data.encoder();
  const v1::Kernel& kernel = data.kernel();
  const v1::TrainingImage& image = data.images(0);
  const auto& concepts = data.vocabulary().concepts();
  const TextRows rows{
      {"Version", fmt::format("{} (file format {})", model.version(), kModelFormatVersion)},
      {"Encoder", fmt::format("{}{}, {} pixels a side", EncoderName(encoder.kind()),
                              encoder.ranges().empty() ? "" : ", int8", encoder.side())},
      {"Visual vector",
       fmt::format("{} elements, compared by {}", data.standardisation().mean_size(),
                   kernel.visual_by_distance() ? "distance" : "cosine")},
      {"Concepts", concepts.empty() ? "none" : fmt::to_string(fmt::join(concepts, ", "))},
      {"Objects", concepts.empty()
                      ? "none"
                      : fmt::format("the training images' are from {}; compared by {}",
                                    data.objects_from_masks() ? "their masks" : "the head",
                                    kernel.unweighted_concepts() ? "presence" : "area")},
      {"Concept head",
       data.has_head() ? fmt::format("{} x {} cells", image.map_cols(), image.map_rows()) : "none"},
      {"Kernel",
       fmt::format("V {:.3g}, C {:.3g}, S {:.3g}; sigma squared {:.3g}", kernel.visual_weight(),
                   kernel.concept_weight(), kernel.relation_weight(), kernel.sigma_squared())},
      {"SVMs", fmt::format("cost {:.3g}; {} of the {} training images are support images",
                           data.training().cost(), model.support().size(), data.images_size())},
      {"Probabilities", fmt::format("softmax at temperature {:.3g}", data.temperature())},
      {"(none)",
       fmt::format("when none of {} training images has a cosine of {:.3f} with the photo",
                   data.landmarks_size(), data.familiar_cosine())},
      {"Seed", std::to_string(data.training().seed())}};
  return TextTable(rows, 2) + "\n" + ClassesText(data);
}

std::string ClassesText(const v1::Model& model) {
  std::vector<int> photos(model.classes_size());
  for (const v1::TrainingImage& image : model.images()) ++photos[image.class_id()];
  const auto& accuracy = model.training().accuracy();

  TextRows rows{{"class", "photos", "support", "cross-validated accuracy"}};
  for (int id = 0; id < model.classes_size(); ++id) {
    rows.push_back({model.classes(id), std::to_string(photos[id]),
                    std::to_string(model.svms(id).support_size()),
                    accuracy.empty() ? "" : Percent(accuracy[id])});
  }
  if (!accuracy.empty()) {
    rows.push_back(
        {"mean", "", "", Percent(std::reduce(accuracy.begin(), accuracy.end()) / accuracy.size())});
  }
  return TextTable(rows);
}

}  // namespace semscene
