#include "report/explanation_parts.h"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "report/text_table.h"

namespace semscene {

std::array<double, 4> PartValues(const v1::ScoreParts& parts) {
  return {parts.visual(), parts.concepts(), parts.relations(), parts.bias()};
}

std::vector<int> LeadingClasses(const v1::ClassifyResponse& response) {
  std::vector<int> ids(response.classes_size());
  std::iota(ids.begin(), ids.end(), 0);
  std::ranges::stable_sort(ids, std::greater(),
                           [&](int id) { return response.classes(id).score(); });
  ids.resize(std::min<size_t>(ids.size(), 8));
  return ids;
}

std::vector<v1::ConceptShare> VisibleConcepts(const v1::Explanation& explanation) {
  std::vector<v1::ConceptShare> visible;
  std::ranges::copy_if(explanation.concepts(), std::back_inserter(visible),
                       [](const v1::ConceptShare& found) { return found.share() > 0.005F; });
  return visible;
}

std::string Chance(double probability) {
  if (probability < 0.0005) return "<0.1%";
  return probability >= 0.9995 ? ">99.9%" : Percent(probability);
}

}  // namespace semscene
