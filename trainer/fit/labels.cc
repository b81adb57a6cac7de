#include "trainer/fit/labels.h"

#include <algorithm>
#include <map>

#include "trainer/fit/random.h"

namespace semscene {

std::vector<int> Labels::ClassSizes() const {
  std::vector<int> sizes(classes);
  for (const int class_id : class_of) ++sizes[class_id];
  return sizes;
}

Labels Labels::Subset(std::span<const uint32_t> rows) const {
  Labels subset{.classes = classes};
  for (const uint32_t row : rows) {
    subset.class_of.push_back(class_of[row]);
    subset.group_of.push_back(group_of[row]);
  }
  return subset;
}

std::vector<uint32_t> BalancedSample(const Labels& labels, size_t count, uint64_t seed) {
  std::vector<uint32_t> rows = ShuffledRows(labels.size(), seed);
  std::vector<int> seen(labels.classes);
  std::vector<int> turn(labels.size());
  for (const uint32_t row : rows) turn[row] = seen[labels.class_of[row]]++;
  std::ranges::stable_sort(rows, {}, [&](uint32_t row) { return turn[row]; });
  rows.resize(std::min(count, rows.size()));
  std::ranges::sort(rows);
  return rows;
}

int TopClass(std::span<const float> scores) {
  return std::ranges::max_element(scores) - scores.begin();
}

std::vector<int> AssignFolds(const Labels& labels, int folds, uint64_t seed) {
  std::vector<uint32_t> order = ShuffledRows(labels.size(), seed);
  std::ranges::stable_sort(order, {}, [&](size_t row) { return labels.class_of[row]; });

  std::map<int, int> fold_of_group;
  std::vector<int> fold_of(labels.size());
  for (const size_t row : order) {
    const int next = fold_of_group.size() % folds;
    fold_of[row] = fold_of_group.try_emplace(labels.group_of[row], next).first->second;
  }
  return fold_of;
}

std::vector<uint32_t> ListScoredRows(const ScoreTable& scores) {
  std::vector<uint32_t> rows;
  for (uint32_t row = 0; row < scores.size(); ++row) {
    if (!scores[row].empty()) rows.push_back(row);
  }
  return rows;
}

std::vector<float> ClassAccuracies(const ScoreTable& scores, const Labels& labels) {
  std::vector<float> accuracies(labels.classes);
  for (size_t row = 0; row < scores.size(); ++row) {
    const int top = TopClass(scores[row]);
    if (top == labels.class_of[row]) ++accuracies[top];
  }
  std::ranges::transform(accuracies, labels.ClassSizes(), accuracies.begin(),
                         [](float right, int size) { return right / std::max(size, 1); });
  return accuracies;
}

}  // namespace semscene
