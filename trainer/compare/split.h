#pragma once

#include <cstdint>
#include <vector>

#include "trainer/fit/labels.h"

namespace semscene {

// Photos are known by their rows in the whole set. A method learns from `train` alone, and is
// never told the test photos' classes.
struct Split {
  std::vector<uint32_t> train;
  Labels labels;  // Of `train`.
  std::vector<uint32_t> test;
  uint64_t seed = 0;
};

// A class for each of a split's test photos.
using Guesses = std::vector<int>;

// Draws `per_class` training photos from each class, which must have more than that. A group of
// near-duplicates is never on both sides: members of a training group that exceed `per_class` are
// unused. A class gets no test photo only if its groups are too large to allow one.
Split RandomSplit(const Labels& labels, int per_class, uint64_t seed);

// The elements at `rows`.
template <typename T>
std::vector<T> Select(const std::vector<T>& all, const std::vector<uint32_t>& rows) {
  std::vector<T> selected;
  selected.reserve(rows.size());
  for (const uint32_t row : rows) selected.push_back(all[row]);
  return selected;
}

}  // namespace semscene
