#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace semscene {

// A vector kept in a byte an element: element i is scale * values[i]. Dot products of these are
// exact, and so the same on every CPU.
struct PackedVector {
  std::vector<int8_t> values;
  float scale = 0;

  bool operator==(const PackedVector&) const = default;
};

// Packing what Unpack() gave returns the same `values`. Throws if an element is not finite.
PackedVector Pack(std::span<const float> vector);

std::vector<float> Unpack(const PackedVector& packed);

}  // namespace semscene
