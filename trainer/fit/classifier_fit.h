// From descriptions and their labels to the part of a model that scores them.
#pragma once

#include <span>

#include "core/description/description.h"
#include "semscene/v1/model.pb.h"
#include "trainer/fit/fit_options.h"
#include "trainer/fit/labels.h"

namespace semscene {

// What is settled about the kernel before cross-validation chooses the rest.
struct KernelChoice {
  // Its similarities, and the weights of C and S unless they are fitted. V has what they leave.
  v1::Kernel given;
  bool fit_concept_weight = true;
  bool fit_relation_weight = true;

  void FixWeights(float concepts, float relations);
};

// Classic V by distance, and weights of 1/3.
KernelChoice PapersKernel();

// Sets the model's kernel, SVMs, temperature and training record. Returns false if the iterative
// solver reached options.max_solver_rounds before it converged.
bool FitClassifier(std::span<const Description> descriptions, const Labels& labels,
                   const KernelChoice& choice, const FitOptions& options, v1::Model& model);

}  // namespace semscene
