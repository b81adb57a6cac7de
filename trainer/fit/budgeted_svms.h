// SVMs for more photos than a kernel matrix could hold, or a server scan.
#pragma once

#include <span>
#include <vector>

#include "core/kernel/database.h"
#include "trainer/fit/fit_options.h"
#include "trainer/fit/labels.h"

namespace semscene {

struct SvmProblem {
  std::span<const Description> descriptions;
  const DescriptionDatabase& database;  // Of those.
  const Labels& labels;
  v1::Kernel kernel;
  double cost = 0;
  std::vector<int> fold_of;
};

struct FittedSvms {
  std::vector<v1::Svm> svms;
  ScoreTable out_of_fold;  // A row is empty if its fold was not run.
  bool converged = true;   // Whether the final fit and every fold did.
};

// Minimises the usual SVM objective over all the photos, among the scores that are sums over one
// set of options.max_support of them. A first, rough fit finds the photos near the margins, and
// they make most of that set. Needs 4 bytes for each photo and support image.
//
// Each fold repeats all of that without its own photos, and so costs as much as the final fit.
// Folds are run only until they have scored 4,000 photos, with 30 of every class.
FittedSvms FitBudgetedSvms(const SvmProblem& problem, const FitOptions& options);

}  // namespace semscene
