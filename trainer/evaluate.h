#pragma once

#include "base/progress.h"
#include "core/model/classifier.h"
#include "semscene/v1/evaluation.pb.h"
#include "trainer/data/annotations.h"
#include "trainer/data/dataset.h"
#include "trainer/training_image_index.h"

namespace semscene {

struct EvaluateOptions {
  // May be null. They only score the concept maps, unless the model describes photos by their
  // masks.
  const Annotations* annotations = nullptr;
  bool include_training_images = false;
  Progress progress;
};

// Classifies each photo from its pixels, on all the classifier's workers. `training_images` is the
// index of the classifier's model. Throws if the model lacks one of the dataset's classes, or if no
// photo is left to evaluate.
v1::Evaluation Evaluate(Classifier& classifier, const TrainingImageIndex& training_images,
                        const Dataset& dataset, const EvaluateOptions& options);

}  // namespace semscene
