#include <fmt/format.h>

#include "base/limits.h"
#include "base/text.h"
#include "report/explanation.h"
#include "report/explanation_parts.h"
#include "report/text_table.h"

namespace semscene {
namespace {

std::string WithSign(double value) { return fmt::format("{:+.3f}", value); }

// A heading and a list, wrapped to fit a terminal, as rows of a table.
void AddWrappedList(TextRows& rows, std::string heading, const auto& items) {
  constexpr size_t kColumns = 68;
  rows.push_back({std::move(heading), items.empty() ? "none" : ""});
  for (const std::string& item : items) {
    if (!rows.back()[1].empty()) {
      rows.back()[1] += ", ";
      if (DisplayWidth(rows.back()[1] + item) >= kColumns) rows.push_back({"", ""});
    }
    rows.back()[1] += item;
  }
}

std::string ObjectsText(const v1::Explanation& explanation) {
  std::vector<std::string> shares;
  for (const v1::ConceptShare& found : VisibleConcepts(explanation)) {
    shares.push_back(fmt::format("{} {:.0f}%", found.name(), 100 * found.share()));
  }
  TextRows rows;
  AddWrappedList(rows, "Concepts", shares);
  AddWrappedList(rows, "Relations", explanation.relations());
  return TextTable(rows, 2);
}

std::string ScoresText(const v1::ClassifyResponse& response) {
  TextRows rows{{"Class", "Probability", "Score", "="}};
  rows.back().insert(rows.back().end(), kPartNames.begin(), kPartNames.end());
  const auto add = [&](std::string name, std::string probability, const v1::ScoreParts& parts) {
    rows.push_back({std::move(name), std::move(probability), WithSign(parts.total()), ""});
    for (const double value : PartValues(parts)) rows.back().push_back(WithSign(value));
  };
  const v1::Explanation& explanation = response.explanation();
  const std::vector<int> leading = LeadingClasses(response);
  for (const int id : leading) {
    const v1::ClassScore& score = response.classes(id);
    add(score.name(), Chance(score.probability()), explanation.scores(id));
  }
  if (const size_t more = response.classes_size() - leading.size(); more > 0) {
    rows.push_back({fmt::format("({} more)", more)});
  }
  rows.emplace_back();
  add(fmt::format("{} over {}", explanation.top_class(), explanation.runner_up()), "",
      explanation.margin());
  return TextTable(rows);
}

std::string EvidenceText(const v1::Explanation& explanation) {
  TextRows rows;
  const auto add = [&](std::string heading, const auto& images) {
    if (!rows.empty()) rows.emplace_back();
    rows.push_back({std::move(heading), "Class", "Push", "Similarity", "V", "C", "S"});
    for (const v1::Evidence& image : images) {
      rows.push_back({"  " + image.name(), image.class_name(),
                      image.push() == 0 ? "." : WithSign(image.push())});
      for (const float value : {image.similarity(), image.visual_similarity(),
                                image.concept_similarity(), image.relation_similarity()}) {
        rows.back().push_back(fmt::format("{:.2f}", value));
      }
    }
  };
  add("Pushed hardest for " + explanation.top_class(), explanation.pushed_for());
  add("Pushed hardest against", explanation.pushed_against());
  const int others = explanation.support_images() - explanation.pushed_for_size() -
                     explanation.pushed_against_size();
  if (others > 0) {
    rows.emplace_back();
    rows.push_back({fmt::format("The other support images ({})", others), "",
                    WithSign(explanation.other_push())});
  }
  add("Most similar", explanation.most_similar());
  return TextTable(rows, 2);
}

}  // namespace

std::string ExplanationText(std::string_view name, const v1::ClassifyResponse& response) {
  const std::string verdict = response.label() == kNoneLabel ? "unlike all the training photos"
                                                             : Chance(response.confidence());
  const std::string headline = fmt::format("{}: {}, {} (model {}, {})", name, response.label(),
                                           verdict, response.model(), response.model_version());
  const v1::Explanation& explanation = response.explanation();
  return fmt::format("{}\n\n{}\n{}\n{}", Printable(headline), ObjectsText(explanation),
                     ScoresText(response), EvidenceText(explanation));
}

}  // namespace semscene
