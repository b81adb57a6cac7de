#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/progress.h"
#include "core/description/concept_head.h"

namespace semscene {

// An annotated photo.
struct HeadExample {
  const Features* features;
  std::vector<float> shares;  // From HeadTargets().
};

// What the head should give for a photo with this mask.
std::vector<float> HeadTargets(const ConceptMap& mask, const FeatureLayout& layout,
                               size_t concepts);

// Minimises the cross-entropy with each cell's label shares; unlabelled pixels carry no loss.
// Throws if no example has a labelled pixel.
ConceptHead FitHead(const FeatureLayout& layout, size_t concepts,
                    std::vector<const HeadExample*> examples, uint64_t seed,
                    const Progress& progress = {});

}  // namespace semscene
