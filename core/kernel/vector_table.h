#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/description/packed_vector.h"

namespace semscene {

// Packed vectors of one length, laid out for scanning. Const methods are thread-safe.
class VectorTable {
 public:
  // A vector made ready for comparing with many rows.
  struct Query {
    std::vector<int16_t> values;
    float norm = 0;    // Of `values`.
    float length = 0;  // Of the vector that they stand for.
  };

  explicit VectorTable(size_t elements, size_t expected_rows = 0);

  // Both throw if the number of elements is wrong.
  void Add(const PackedVector& vector);
  Query Prepare(const PackedVector& vector) const;

  size_t size() const { return norms_.size(); }

  // The cosine with each of `rows`; 0 where either vector is all zeros.
  std::vector<float> Cosines(const Query& query, std::span<const uint32_t> rows) const;

  // The Euclidean distance from each of `rows`.
  std::vector<float> Distances(const Query& query, std::span<const uint32_t> rows) const;

 private:
  size_t elements_;
  std::vector<int8_t> values_;  // [row][element, padded].
  std::vector<float> norms_;
  std::vector<float> lengths_;
};

}  // namespace semscene
