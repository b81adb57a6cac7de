// The arithmetic of an evaluation; docs/evaluate.md defines each figure.
#pragma once

#include <span>
#include <string>

#include "core/description/concept_map.h"
#include "semscene/v1/evaluation.pb.h"
#include "semscene/v1/model.pb.h"

namespace semscene {

inline constexpr int kCalibrationBins = 15;
inline constexpr size_t kMistakesListed = 48;

// What a model made of one labelled photo. Classes are numbered as in the model.
struct PhotoOutcome {
  std::string path;
  int truth = 0;
  int predicted = 0;
  float confidence = 0;
  float true_probability = 0;
  bool familiar = true;
  ConceptMap map;  // Needed only for a mistake.
  Agreement pixels;
};

// All but the model's name and version, and the failures. There must be at least one outcome.
v1::Evaluation SummariseOutcomes(const v1::Model& model, std::span<const PhotoOutcome> outcomes);

}  // namespace semscene
