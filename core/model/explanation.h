#pragma once

#include "core/model/model.h"
#include "semscene/v1/explanation.pb.h"

namespace semscene {

// Takes apart `prediction`, which is model.Predict(photo).
//
// A score is a bias plus a term coefficient * (K - K0) for each support image, where K0 is the
// kernel's value for two photos with nothing in common. Each term is shared among V, C and S in
// proportion to weight * similarity. Compares the photo with every training image.
v1::Explanation Explain(const Model& model, const Description& photo, const Prediction& prediction);

}  // namespace semscene
