#include "report/comparison_text.h"

#include <fmt/core.h>

#include "report/text_table.h"

namespace semscene {
namespace {

using MethodResults = google::protobuf::RepeatedPtrField<v1::MethodResult>;

std::string Points(double share) { return fmt::format("{:.2f}", 100 * share); }

TextRows ClassHeader(const v1::Comparison& comparison, std::vector<std::string> first) {
  first.insert(first.end(), comparison.classes().begin(), comparison.classes().end());
  return {first};
}

// `second` gives the column that follows the name.
std::string AccuracyTable(const v1::Comparison& comparison, const MethodResults& results,
                          const std::vector<std::string>& headings, const auto& second) {
  TextRows rows = ClassHeader(comparison, headings);
  rows[0].insert(rows[0].end(), {"mean", "spread"});
  for (const v1::MethodResult& result : results) {
    std::vector<std::string> ours{result.name(), second(result)};
    std::vector<std::string> papers{"  in the paper", ""};
    for (const v1::ClassResult& row : result.classes()) {
      ours.push_back(Points(row.accuracy()));
      papers.push_back(Points(row.paper_accuracy()));
    }
    ours.insert(ours.end(), {Points(result.mean()), Points(result.spread())});
    papers.push_back(Points(result.paper_mean()));
    rows.push_back(ours);
    if (result.has_paper_mean()) rows.push_back(papers);
  }
  return TextTable(rows, 2);
}

std::string ConfusionTable(const v1::Comparison& comparison, const v1::MethodResult& result) {
  TextRows rows = ClassHeader(comparison, {result.name()});
  for (int id = 0; id < result.classes_size(); ++id) {
    rows.push_back({"  " + comparison.classes(id)});
    for (const double share : result.classes(id).confusion()) {
      rows.back().push_back(share == 0 ? "." : Points(share));
    }
  }
  return TextTable(rows);
}

}  // namespace

std::string ComparisonText(const v1::Comparison& comparison) {
  const auto input = [](const v1::MethodResult& result) -> std::string {
    return result.needs_masks() ? "masks" : "pixels";
  };
  std::string text = "Where each class's test photos went, in percent\n\n";
  for (const v1::MethodResult& result : comparison.methods()) {
    text += ConfusionTable(comparison, result) + "\n";
  }
  if (!comparison.parts().empty()) {
    text += "What each part of the description adds to ours, fast\n\n" +
            AccuracyTable(comparison, comparison.parts(), {"parts", "from"}, input) + "\n";
  }
  if (!comparison.few_photos().empty()) {
    text += "With fewer training photos a class\n\n" +
            AccuracyTable(comparison, comparison.few_photos(), {"method", "photos"},
                          [](const auto& result) { return std::to_string(result.per_class()); }) +
            "\n";
  }
  return text +
         fmt::format(
             "Accuracy in percent on {} photos: {} a class for training, the rest for testing.\n"
             "The spread is the mean's standard deviation over {} splits.\n\n{}",
             comparison.photos(), comparison.per_class(), comparison.splits(),
             AccuracyTable(comparison, comparison.methods(), {"method", "from"}, input));
}

}  // namespace semscene
