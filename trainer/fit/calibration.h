// Both take scores that are out of fold, and count every class equally.
#pragma once

#include "trainer/fit/labels.h"

namespace semscene {

// The cross-entropy of softmax(scores / temperature), at the temperature that suits it best.
double LeastCrossEntropy(const ScoreTable& scores, const Labels& labels);

// The temperature at which the highest probability best predicts whether its class is right.
float FitTemperature(const ScoreTable& scores, const Labels& labels);

}  // namespace semscene
