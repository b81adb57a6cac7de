#pragma once

#include <optional>

#include "core/description/concept_head.h"
#include "core/description/description.h"
#include "core/description/visual.h"

namespace semscene {

// Laid over a mask when there is no head whose grid it should match.
inline constexpr MapShape kMaskGrid{.rows = 32, .cols = 32};

// Turns features into a description, for training and serving alike. Thread-safe.
class Describer {
 public:
  // Uses the model's vocabulary, head and standardisation, and keeps no reference to it. Throws if
  // they do not fit `layout`.
  Describer(const FeatureLayout& layout, const v1::Model& model);

  // A `mask`, if there is one, takes the head's place.
  Description Describe(const Features& features, const ConceptMap* mask = nullptr) const;

 private:
  Pooler pooler_;
  v1::Standardisation standardisation_;
  size_t concepts_;
  std::optional<ConceptHead> head_;
};

}  // namespace semscene
