#include "core/description/describer.h"

#include <utility>

#include "base/error.h"

namespace semscene {

Describer::Describer(const FeatureLayout& layout, const v1::Model& model)
    : pooler_(layout),
      standardisation_(model.standardisation()),
      concepts_(model.vocabulary().concepts_size()) {
  if (std::cmp_not_equal(standardisation_.mean_size(), pooler_.size())) {
    throw InvalidInput("its visual vectors do not fit its encoder");
  }
  if (model.has_head()) head_.emplace(layout, concepts_, model.head());
}

Description Describer::Describe(const Features& features, const ConceptMap* mask) const {
  Description description{.visual = Standardise(pooler_.Pool(features), standardisation_),
                          .objects = {std::vector<float>(concepts_)},
                          .embedding = Pack(features.embedding)};
  if (mask != nullptr) {
    const MapShape grid = head_ ? head_->grid() : kMaskGrid;
    description.objects = ObjectsFromMask(*mask, grid.rows, grid.cols, concepts_);
  } else if (head_) {
    description.objects = head_->FindObjects(features);
  }
  return description;
}

}  // namespace semscene
