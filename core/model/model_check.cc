#include "core/model/model_check.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "core/description/relations.h"

namespace semscene {
namespace {

// Dot products of longer vectors could overflow 32 bits.
constexpr int kMaxVectorLength = 100'000;

void Require(bool holds, std::string_view complaint) {
  if (!holds) throw InvalidInput("{}", complaint);
}

// Far inside what a float holds, so that sums and products of these stay finite.
bool Tame(double value) { return std::abs(value) < 1e12; }
bool IsShare(float value) { return value >= 0 && value <= 1.001F; }
bool AllTame(const auto& values) { return std::ranges::all_of(values, Tame); }

bool IsAscending(const auto& values) {
  return std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
}

bool AreDistinctNames(const auto& names) {
  const std::set<std::string_view> distinct(names.begin(), names.end());
  return std::cmp_equal(distinct.size(), names.size()) && !distinct.contains("") &&
         !distinct.contains(kNoneLabel);
}

void CheckEncoder(const v1::Encoder& encoder) {
  Require(encoder.side() >= 16 && encoder.side() <= 1024, "its input side is out of range");
  for (const v1::Tensor& tensor : encoder.weights()) {
    Require(AllTame(tensor.values()), "an encoder weight is out of range");
  }
  if (encoder.kind() == v1::Encoder::ONNX) {
    Require(encoder.pixel_mean_size() == 3 && encoder.pixel_deviation_size() == 3 &&
                AllTame(encoder.pixel_mean()) && AllTame(encoder.pixel_deviation()) &&
                std::ranges::min(encoder.pixel_deviation()) > 1e-6F,
            "its pixels' mean or deviation is out of range");
  }
  for (const v1::LayerRange& range : encoder.ranges()) {
    Require(AllTame(range.peak()) && AllTame(range.mean()), "an int8 range is out of range");
  }
}

void CheckVocabulary(const v1::Vocabulary& vocabulary) {
  Require(vocabulary.concepts_size() <= kMaxConcepts, "it has too many concepts");
  Require(AreDistinctNames(vocabulary.concepts()), "a concept's name is empty or repeated");
  for (const v1::VocabularyLabel& label : vocabulary.labels()) {
    Require(label.concept_id() >= -1 && label.concept_id() < vocabulary.concepts_size(),
            "a label has an unknown concept");
  }
}

void CheckImage(const v1::TrainingImage& image, const v1::Model& model) {
  const int concepts = model.vocabulary().concepts_size();
  Require(image.class_id() >= 0 && image.class_id() < model.classes_size(),
          "a training image has an unknown class");
  Require(std::cmp_equal(image.visual().values().size(), model.standardisation().mean_size()) &&
              image.embedding().values().size() == model.images(0).embedding().values().size() &&
              image.embedding().values().size() <= kMaxVectorLength &&
              image.concepts_size() == concepts,
          "a training image's description has the wrong length");
  Require(Tame(image.visual().scale()) && Tame(image.embedding().scale()) &&
              Tame(image.thumbnail_cosine()) && std::ranges::all_of(image.concepts(), IsShare),
          "a training image's description is out of range");
  for (const uint32_t id : image.relations()) {
    Require(
        id < Relation::kIds && Relation{id}.first() < concepts && Relation{id}.second() < concepts,
        "a relation has an unknown concept");
  }
  Require(IsAscending(image.relations()), "a training image's relations are out of order");
  Require(
      image.map_rows() >= 0 && image.map_cols() >= 0 &&
          std::cmp_equal(int64_t{image.map_rows()} * image.map_cols(), image.map_cells().size()),
      "a concept map has the wrong size");
  for (const uint8_t cell : image.map_cells()) {
    Require(cell < concepts || cell == kUnlabelled, "a concept map has an unknown concept");
  }
}

void CheckSvm(const v1::Svm& svm, const v1::Model& model) {
  Require(svm.support_size() == svm.coefficients_size() && AllTame(svm.coefficients()) &&
              Tame(svm.bias()),
          "an SVM's coefficients are missing or out of range");
  for (const uint32_t row : svm.support()) {
    Require(std::cmp_less(row, model.images_size()), "an SVM has an unknown support image");
  }
}

void CheckClassLeniency(const v1::Model& model) {
  if (model.class_leniency_size() > model.classes_size()) {
    throw InvalidInput("class_leniency has {} values for {} classes", model.class_leniency_size(),
                       model.classes_size());
  }
  for (const float leniency : model.class_leniency()) {
    if (!(leniency >= 0 && leniency <= kMaxClassLeniency)) {
      throw InvalidInput("class_leniency must be in [0, {}], got {}", kMaxClassLeniency, leniency);
    }
  }
}

}  // namespace

void CheckModel(const v1::Model& model) {
  Require(model.classes_size() >= 2, "it has fewer than two classes");
  Require(AreDistinctNames(model.classes()), "a class's name is empty, reserved or repeated");
  CheckEncoder(model.encoder());
  CheckVocabulary(model.vocabulary());
  Require(!model.has_head() ||
              (model.vocabulary().concepts_size() > 0 && AllTame(model.head().weights())),
          "its concept head is out of range");

  const v1::Standardisation& standardisation = model.standardisation();
  Require(standardisation.mean_size() == standardisation.scale_size() &&
              standardisation.mean_size() <= kMaxVectorLength && AllTame(standardisation.mean()) &&
              AllTame(standardisation.scale()),
          "its standardisation is incomplete or out of range");

  const v1::Kernel& kernel = model.kernel();
  const auto weights = {kernel.visual_weight(), kernel.concept_weight(), kernel.relation_weight()};
  Require(std::ranges::all_of(weights, IsShare) &&
              std::abs(kernel.visual_weight() + kernel.concept_weight() + kernel.relation_weight() -
                       1) < 1e-3 &&
              kernel.sigma_squared() >= 1e-3F && Tame(kernel.sigma_squared()),
          "its kernel's parameters are out of range");

  Require(model.images_size() > 0, "it has no training images");
  for (const v1::TrainingImage& image : model.images()) CheckImage(image, model);
  Require(model.svms_size() == model.classes_size(), "it does not have one SVM for each class");
  for (const v1::Svm& svm : model.svms()) CheckSvm(svm, model);
  Require(
      model.temperature() >= 1e-6F && Tame(model.temperature()) && Tame(model.familiar_cosine()),
      "its calibration is out of range");
  Require(IsAscending(model.landmarks()) &&
              (model.landmarks().empty() ||
               std::cmp_less(*model.landmarks().rbegin(), model.images_size())),
          "its landmarks are unknown or out of order");
  Require(model.training().accuracy().empty() ||
              model.training().accuracy_size() == model.classes_size(),
          "its training record does not fit its classes");
  Require(std::ranges::all_of(model.training().accuracy(), IsShare),
          "training.accuracy must be in [0, 1]");
  Require(Tame(model.training().cost()), "training.cost must be finite");
  CheckClassLeniency(model);
}

}  // namespace semscene
