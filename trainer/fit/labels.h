#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace semscene {

// The classes of a set of photos, which are known by their row numbers.
struct Labels {
  int classes = 0;
  std::vector<int> class_of;
  // Copies of one photo share a group, and are never parted by a fold.
  std::vector<int> group_of;

  size_t size() const { return class_of.size(); }
  std::vector<int> ClassSizes() const;
  // Of these rows alone, numbered afresh.
  Labels Subset(std::span<const uint32_t> rows) const;
};

// At most `count` rows, ascending, chosen at random with as many from each class as may be.
std::vector<uint32_t> BalancedSample(const Labels& labels, size_t count, uint64_t seed);

// How much more an error on one of a class's `members` costs than one on the rest of `photos`: 1
// if the class is as large as the others are on average.
inline double MemberWeight(double members, double photos, int classes) {
  return (photos - members) / (classes - 1) / members;
}

int TopClass(std::span<const float> scores);

// A fold number for each photo, below `folds`, with each class spread evenly.
std::vector<int> AssignFolds(const Labels& labels, int folds, uint64_t seed);

// Scores for each photo and class.
using ScoreTable = std::vector<std::vector<float>>;

// Returns the rows that are not empty, ascending.
std::vector<uint32_t> ListScoredRows(const ScoreTable& scores);

// For each class, the share of its photos whose top score is that class's.
std::vector<float> ClassAccuracies(const ScoreTable& scores, const Labels& labels);

}  // namespace semscene
