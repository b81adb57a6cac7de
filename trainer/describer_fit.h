// Fits the parts of a model that turn an encoder's features into a description.
#pragma once

#include "trainer/photo_encoder.h"
#include "trainer/train.h"

namespace semscene {

// Sets the model's vocabulary, head and standardisation, from the training photos at `paths`.
void FitDescriber(const Paths& paths, const TrainOptions& options, PhotoEncoder& photos,
                  v1::Model& model);

}  // namespace semscene
