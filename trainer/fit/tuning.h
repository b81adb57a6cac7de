#pragma once

#include <functional>
#include <vector>

#include "trainer/fit/fit_options.h"
#include "trainer/fit/hill_climb.h"
#include "trainer/fit/svm.h"

namespace semscene {

struct Tuned {
  std::vector<float> settings;  // One for each axis.
  float cost = 0;
};

// The settings of a kernel, and the SVMs' C, with the least cross-entropy in cross-validation. That
// ranks them as accuracy does, with less noise.
Tuned TuneSvms(std::vector<Axis> axes,
               const std::function<PairKernel(const std::vector<float>& settings)>& kernel_of,
               const Labels& labels, const FitOptions& options);

}  // namespace semscene
