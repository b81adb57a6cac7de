#include "trainer/compare/split.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "trainer/fit/random.h"

namespace semscene {
namespace {

using RowsByGroup = std::map<int, std::vector<uint32_t>>;

// Returns groups to keep out of training: the last in `order` that give each class a test image,
// and still leave each class `per_class` images.
std::set<int> ReserveTestGroups(const Labels& labels, const RowsByGroup& rows_by_group,
                                const std::vector<uint32_t>& order, int per_class) {
  const std::vector<int> class_sizes = labels.ClassSizes();
  std::vector<int> remaining_sizes = class_sizes;
  std::set<int> reserved;
  for (const uint32_t row : order | std::views::reverse) {
    if (remaining_sizes[labels.class_of[row]] < class_sizes[labels.class_of[row]]) continue;
    std::vector<int> sizes = remaining_sizes;
    for (const uint32_t member : rows_by_group.at(labels.group_of[row])) {
      --sizes[labels.class_of[member]];
    }
    if (std::ranges::min(sizes) < per_class) continue;
    remaining_sizes = std::move(sizes);
    reserved.insert(labels.group_of[row]);
  }
  return reserved;
}

}  // namespace

Split RandomSplit(const Labels& labels, int per_class, uint64_t seed) {
  RowsByGroup rows_by_group;
  for (uint32_t row = 0; row < labels.size(); ++row) {
    rows_by_group[labels.group_of[row]].push_back(row);
  }
  const std::vector<uint32_t> order = ShuffledRows(labels.size(), seed);
  const std::set<int> reserved = ReserveTestGroups(labels, rows_by_group, order, per_class);

  Split split{.seed = seed};
  std::vector<int> train_sizes(labels.classes);
  std::set<int> train_groups;
  for (const uint32_t row : order) {
    const int group = labels.group_of[row];
    if (train_sizes[labels.class_of[row]] == per_class || reserved.contains(group) ||
        !train_groups.insert(group).second) {
      continue;
    }
    for (const uint32_t member : rows_by_group.at(group)) {
      if (int& size = train_sizes[labels.class_of[member]]; size < per_class) {
        ++size;
        split.train.push_back(member);
      }
    }
  }
  std::ranges::sort(split.train);
  split.labels = labels.Subset(split.train);
  for (uint32_t row = 0; row < labels.size(); ++row) {
    if (!train_groups.contains(labels.group_of[row])) split.test.push_back(row);
  }
  return split;
}

}  // namespace semscene
