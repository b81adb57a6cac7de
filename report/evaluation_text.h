#pragma once

#include <string>

#include "semscene/v1/evaluation.pb.h"

namespace semscene {

// Precision and recall for each class, then the totals. Beside each class is its row of the
// confusion matrix or, if that is too wide for a terminal, its commonest mistake.
std::string EvaluationText(const v1::Evaluation& evaluation);

}  // namespace semscene
