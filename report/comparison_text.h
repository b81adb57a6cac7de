#pragma once

#include <string>

#include "semscene/v1/comparison.pb.h"

namespace semscene {

// The main table, with the paper's figures under ours; each method's confusion matrix; and the
// smaller tables.
std::string ComparisonText(const v1::Comparison& comparison);

}  // namespace semscene
