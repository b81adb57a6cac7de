// The methods that the semantic kernel is compared with; docs/method.md describes them. Each takes
// an element for every photo of the set.
#pragma once

#include <vector>

#include "core/description/description.h"
#include "trainer/compare/split.h"

namespace semscene {

using Vectors = std::vector<std::vector<float>>;

// One-against-rest SVMs on exp(-γ · squared distance), with γ and C cross-validated.
Guesses GuessByRbfSvms(const Vectors& vectors, const Split& split);

// Multinomial logistic regression, with its L2 penalty cross-validated.
Guesses GuessByLinearClassifier(const Vectors& vectors, const Split& split);

// Vogel and Schiele's: how often each concept leads in the blocks of a 10 x 10 grid.
std::vector<float> ConceptOccurrences(const ConceptMap& mask, size_t concepts);

// After Cheng and Wang: the scene that makes the objects and their relations most probable.
Guesses GuessByBayesianNetwork(const std::vector<Objects>& objects, const Split& split);

}  // namespace semscene
