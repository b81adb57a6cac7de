#pragma once

#include <string>

#include "semscene/v1/comparison.pb.h"

namespace semscene {

// A self-contained page: the accuracy chart, the tables beside the paper's, and the confusion
// matrices.
std::string ComparisonHtml(const v1::Comparison& comparison);

}  // namespace semscene
