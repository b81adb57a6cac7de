#pragma once

#include <span>
#include <vector>

#include "core/encoder/features.h"
#include "semscene/v1/model.pb.h"

namespace semscene {

// Centres each element of Pooler::Pool()'s vectors, and scales it to unit spread over the root of
// its block's length, times a weight: a map's is its width over the widest map's, and half of that
// for the moments other than the mean.
v1::Standardisation FitStandardisation(const FeatureLayout& layout,
                                       std::span<const std::vector<float>> pooled);

}  // namespace semscene
