#include "trainer/evaluate.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "trainer/data/photo_reader.h"
#include "trainer/evaluation_summary.h"

namespace semscene {
namespace {

// The model's number for each of `names`, or `missing(name)`.
std::vector<int> NumbersOf(const auto& names, const auto& in_model, const auto& missing) {
  std::vector<int> numbers;
  for (const std::string& name : names) {
    const auto found = FindName(in_model, name);
    numbers.push_back(found != in_model.end() ? found - in_model.begin() : missing(name));
  }
  return numbers;
}

// Between two vocabularies, which may number the concepts differently. A concept that the second
// lacks becomes unlabelled.
ConceptMap Renumbered(ConceptMap map, const v1::Vocabulary& from, const v1::Vocabulary& to) {
  const std::vector<int> ids = NumbersOf(from.concepts(), to.concepts(),
                                         [](const std::string&) -> int { return kUnlabelled; });
  for (uint8_t& cell : map.cells) cell = cell == kUnlabelled ? cell : ids[cell];
  return map;
}

}  // namespace

v1::Evaluation Evaluate(Classifier& classifier, const TrainingImageIndex& training_images,
                        const Dataset& dataset, const EvaluateOptions& options) {
  const Annotations* annotations = options.annotations;
  const v1::ModelInfo& info = classifier.info();
  const std::vector<int> class_ids =
      NumbersOf(dataset.classes, info.classes(), [&](const std::string& name) -> int {
        throw InvalidInput("the model has no class \"{}\"; its classes are {}", name,
                           fmt::join(info.classes(), ", "));
      });
  const v1::Model& model = classifier.model().data();
  if (model.objects_from_masks() && annotations == nullptr) {
    throw InvalidInput("this model describes photos by their masks; give --annotations");
  }

  std::vector<PhotoOutcome> outcomes(dataset.photos.size());
  std::vector<TrainingMatch> matches(dataset.photos.size(), TrainingMatch::kNone);
  PhotoReader reader(model.encoder().side(), classifier.workers(), options.progress);
  reader.Read("Classifying", dataset.Paths(), [&](const ReadPhoto& photo, int worker) {
    const LabelledPhoto& labelled = dataset.photos[photo.index];
    std::optional<ConceptMap> mask;
    if (annotations != nullptr && annotations->Has(labelled.path)) {
      mask = annotations->MaskOf(labelled.path, photo.decoded.full_size);
    }
    if (model.objects_from_masks()) {
      if (!mask) return reader.Fail(labelled.path, "it has no annotation, which this model needs");
      mask = Renumbered(*mask, annotations->vocabulary(), model.vocabulary());
    }
    const Description description =
        classifier.Describe(photo.decoded, worker, model.objects_from_masks() ? &*mask : nullptr);
    matches[photo.index] =
        training_images.FindMatch(photo.bytes, photo.decoded.image, description.visual);
    if (matches[photo.index] != TrainingMatch::kNone && !options.include_training_images) return;
    const Prediction prediction = classifier.model().Predict(description);
    const int truth = class_ids[labelled.class_id];
    const ConceptMap map = PadConceptMap(description.objects.map, photo.decoded.region);
    PhotoOutcome& outcome = outcomes[photo.index];
    outcome = {.path = labelled.path,
               .truth = truth,
               .predicted = prediction.best,
               .confidence = prediction.probabilities[prediction.best],
               .true_probability = prediction.probabilities[truth],
               .familiar = prediction.familiar,
               .map = prediction.best == truth ? ConceptMap() : map};
    if (mask && !model.objects_from_masks() && !map.cells.empty()) {
      outcome.pixels =
          CompareWithMask(Renumbered(map, model.vocabulary(), annotations->vocabulary()), *mask);
    }
  });

  const std::vector<std::string> failures = reader.Failures();
  std::erase_if(outcomes, [](const PhotoOutcome& unread) { return unread.path.empty(); });
  const int training_image_count =
      matches.size() - std::ranges::count(matches, TrainingMatch::kNone);
  if (outcomes.empty() && training_image_count > 0) {
    throw InvalidInput(
        "the model was trained on all {} readable photos, so none is left to evaluate; use other "
        "photos, or pass --include-training-images",
        training_image_count);
  }
  if (outcomes.empty()) throw InvalidInput("no photo can be read; {}", failures.at(0));
  v1::Evaluation evaluation = SummariseOutcomes(model, outcomes);
  evaluation.set_training_images(training_image_count);
  evaluation.set_training_near_duplicates(
      std::ranges::count(matches, TrainingMatch::kNearDuplicate));
  evaluation.set_training_images_included(options.include_training_images);
  evaluation.set_model(info.name());
  evaluation.set_model_version(info.version());
  evaluation.mutable_failures()->Assign(failures.begin(), failures.end());
  return evaluation;
}

}  // namespace semscene
