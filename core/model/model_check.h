#pragma once

#include "semscene/v1/model.pb.h"

namespace semscene {

// The largest difference between two cosines.
inline constexpr float kMaxClassLeniency = 2;

// Throws unless every length, index and number in `model` is one that the rest of core can use
// unchecked. Whether they fit the encoder is known only once that is built, in Classifier.
void CheckModel(const v1::Model& model);

}  // namespace semscene
