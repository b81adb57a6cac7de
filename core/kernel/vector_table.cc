#include "core/kernel/vector_table.h"

#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "base/error.h"
#include "core/simd/simd.h"

namespace semscene {

VectorTable::VectorTable(size_t elements, size_t expected_rows) : elements_(elements) {
  values_.reserve(expected_rows * simd::RoundUp(elements, simd::kByteBlock));
  // A scan of many megabytes in small pages would flush the encoder's from the TLB.
  constexpr size_t kHugePage = size_t{2} << 20;
  void* start = values_.data();
  if (size_t room = values_.capacity(); std::align(kHugePage, kHugePage, start, room) != nullptr) {
    madvise(start, room / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
}

void VectorTable::Add(const PackedVector& vector) {
  const Query padded = Prepare(vector);
  values_.insert(values_.end(), padded.values.begin(), padded.values.end());
  norms_.push_back(padded.norm);
  lengths_.push_back(padded.length);
}

VectorTable::Query VectorTable::Prepare(const PackedVector& vector) const {
  if (vector.values.size() != elements_) {
    throw InvalidInput("a vector has {} elements where the model has {}", vector.values.size(),
                       elements_);
  }
  Query query{std::vector<int16_t>(simd::RoundUp(elements_, simd::kByteBlock))};
  std::ranges::copy(vector.values, query.values.begin());
  int32_t squares = 0;
  for (const int16_t value : query.values) squares += value * value;
  query.norm = std::sqrt(squares);
  query.length = query.norm * vector.scale;
  return query;
}

std::vector<float> VectorTable::Cosines(const Query& query, std::span<const uint32_t> rows) const {
  std::vector<int32_t> dots(rows.size());
  simd::DotProducts(query.values, values_.data(), rows, dots);
  std::vector<float> cosines(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    cosines[i] = dots[i] / std::max(query.norm * norms_[rows[i]], 1.0F);
  }
  return cosines;
}

std::vector<float> VectorTable::Distances(const Query& query,
                                          std::span<const uint32_t> rows) const {
  std::vector<float> values = Cosines(query, rows);
  const double a = query.length;
  for (size_t i = 0; i < rows.size(); ++i) {
    const double b = lengths_[rows[i]];
    // The root would turn the cosine's rounding error into a distance from oneself.
    const double apart = values[i] > 1 - 1e-6 ? 0 : 1 - values[i];
    values[i] = std::sqrt((a - b) * (a - b) + 2 * a * b * apart);
  }
  return values;
}

}  // namespace semscene
