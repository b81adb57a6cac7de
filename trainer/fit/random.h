#pragma once

#include <cstdint>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

namespace semscene {

// Unlike std::shuffle, gives the same order with every standard library.
template <typename T>
void Shuffle(std::vector<T>& items, std::mt19937_64& random) {
  for (size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[random() % i]);
}

// At most `count` of `items`, chosen at random.
template <typename T>
std::vector<T> Sample(std::vector<T> items, size_t count, uint64_t seed) {
  std::mt19937_64 random(seed);
  Shuffle(items, random);
  if (items.size() > count) items.resize(count);
  return items;
}

// The numbers below `count`, in a random order.
inline std::vector<uint32_t> ShuffledRows(size_t count, uint64_t seed) {
  std::vector<uint32_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return Sample(std::move(rows), count, seed);
}

}  // namespace semscene
