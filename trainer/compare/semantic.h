// The semantic kernel's side of a comparison. All that is fitted sees a split's training photos
// only.
#pragma once

#include <vector>

#include "trainer/compare/baselines.h"
#include "trainer/fit/classifier_fit.h"
#include "trainer/fit/head.h"

namespace semscene {

// What one encoder made of every photo of the set.
struct EncodedSet {
  FeatureLayout layout;
  Vectors pooled;
  // Empty if there is no head to fit. A photo with no mask has shares of 0.
  std::vector<HeadExample> examples;
  size_t concepts = 0;
};

// Of every photo, by a standardisation and a head that are fitted on the split's training photos.
std::vector<Description> DescribeForSplit(const EncodedSet& set, const Split& split);

Vectors VisualVectors(const std::vector<Description>& descriptions);

// Trains as `semscene train` does, and scores as the server does.
Guesses GuessBySemanticKernel(const std::vector<Description>& descriptions, const Split& split,
                              const KernelChoice& choice);

}  // namespace semscene
