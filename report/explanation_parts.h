// What the text and the picture of an explanation both show.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "semscene/v1/service.pb.h"

namespace semscene {

inline constexpr std::array<std::string_view, 4> kPartNames = {"Look (V)", "Concepts (C)",
                                                               "Relations (S)", "Bias"};

// In the order of kPartNames.
std::array<double, 4> PartValues(const v1::ScoreParts& parts);

// The places in response.classes() of the eight highest scores, highest first.
std::vector<int> LeadingClasses(const v1::ClassifyResponse& response);

// Those that round to 1% of the area or more.
std::vector<v1::ConceptShare> VisibleConcepts(const v1::Explanation& explanation);

// A probability as a percentage, never rounded to certainty.
std::string Chance(double probability);

}  // namespace semscene
