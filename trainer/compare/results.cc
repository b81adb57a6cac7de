#include "trainer/compare/results.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.h"

namespace semscene {
namespace {

constexpr std::array<std::string_view, 6> kPaperClasses = {"coast",    "forest", "highway",
                                                           "mountain", "field",  "street"};

struct PaperRow {
  std::string_view method;
  std::array<double, kPaperClasses.size()> percents;
  double mean;
};

constexpr PaperRow kPaperRows[] = {
    {kGlobalVisual, {61.76, 90.22, 65.56, 43.07, 56.82, 91.62}, 68.18},
    {kConceptOccurrence, {98.53, 96.89, 92.72, 92.70, 70.83, 94.24}, 90.99},
    {kBayesianNetwork, {99.26, 96.89, 95.37, 93.80, 73.11, 95.81}, 92.37},
    {kPapersMethod, {99.27, 98.22, 91.39, 96.35, 71.97, 97.91}, 92.52},
};

void AddPapersFigures(std::span<const std::string> classes, v1::MethodResult& result) {
  const auto* row = std::ranges::find(kPaperRows, result.name(), &PaperRow::method);
  std::vector<std::string> names;
  for (const std::string& name : classes) {
    // The collection's own name for the paper's "field".
    names.push_back(FoldedName(name) == "opencountry" ? "field" : FoldedName(name));
  }
  if (row == std::end(kPaperRows) || !std::ranges::is_permutation(names, kPaperClasses)) return;
  result.set_paper_mean(row->mean / 100);
  for (size_t id = 0; id < names.size(); ++id) {
    const size_t column = std::ranges::find(kPaperClasses, names[id]) - kPaperClasses.begin();
    result.mutable_classes(id)->set_paper_accuracy(row->percents[column] / 100);
  }
}

double MeanOf(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

double DeviationOf(std::span<const double> values) {
  const double mean = MeanOf(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return values.size() < 2 ? 0 : std::sqrt(squares / (values.size() - 1));
}

}  // namespace

void Summarise(std::span<const Split> splits, std::span<const Guesses> guesses,
               const Labels& labels, std::span<const std::string> classes,
               v1::MethodResult& result) {
  std::vector<double> split_means(splits.size());
  for (int id = 0; id < labels.classes; ++id) {
    std::vector<double> confusion(labels.classes);
    std::vector<double> accuracies;
    for (size_t s = 0; s < splits.size(); ++s) {
      std::vector<double> counts(labels.classes);
      for (size_t i = 0; i < splits[s].test.size(); ++i) {
        if (labels.class_of[splits[s].test[i]] == id) ++counts[guesses[s][i]];
      }
      const double photos = std::accumulate(counts.begin(), counts.end(), 0.0);
      for (int to = 0; to < labels.classes; ++to)
        confusion[to] += counts[to] / photos / splits.size();
      split_means[s] += accuracies.emplace_back(counts[id] / photos) / labels.classes;
    }
    v1::ClassResult& row = *result.add_classes();
    row.set_accuracy(MeanOf(accuracies));
    row.set_spread(DeviationOf(accuracies));
    row.mutable_confusion()->Assign(confusion.begin(), confusion.end());
  }
  result.mutable_split_means()->Assign(split_means.begin(), split_means.end());
  result.set_mean(MeanOf(split_means));
  result.set_spread(DeviationOf(split_means));
  AddPapersFigures(classes, result);
}

}  // namespace semscene
