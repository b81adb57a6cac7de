#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "semscene/v1/comparison.pb.h"
#include "trainer/compare/split.h"

namespace semscene {

inline constexpr std::string_view kGlobalVisual = "Global visual";
inline constexpr std::string_view kConceptOccurrence = "Concept occurrence vector";
inline constexpr std::string_view kBayesianNetwork = "Contextual Bayesian network";
inline constexpr std::string_view kPapersMethod = "The paper's method";

// Fills in `result` from a method's guesses on each of `splits`, and from the paper if it reports
// on a method of that name and these `classes`.
void Summarise(std::span<const Split> splits, std::span<const Guesses> guesses,
               const Labels& labels, std::span<const std::string> classes,
               v1::MethodResult& result);

}  // namespace semscene
