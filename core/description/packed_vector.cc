#include "core/description/packed_vector.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/error.h"

namespace semscene {

PackedVector Pack(std::span<const float> vector) {
  // Magnitudes are ordered as their bits are, with infinity and NaN on top; the compiler can
  // vectorise a maximum of integers, but not one of floats.
  int32_t peak_bits = 0;
  for (const float value : vector) {
    peak_bits = std::max(peak_bits, std::bit_cast<int32_t>(std::abs(value)));
  }
  const auto peak = std::bit_cast<float>(peak_bits);
  if (!(peak < 1e12F)) throw InvalidInput("a feature is huge, infinite or not a number");

  PackedVector packed{std::vector<int8_t>(vector.size()), peak / 127};
  const float factor = std::isnormal(packed.scale) ? 1 / packed.scale : 0;
  std::ranges::transform(vector, packed.values.begin(), [factor](float value) {
    return static_cast<int8_t>(value * factor + std::copysign(0.5F, value));
  });
  return packed;
}

std::vector<float> Unpack(const PackedVector& packed) {
  std::vector<float> vector(packed.values.begin(), packed.values.end());
  for (float& value : vector) value *= packed.scale;
  return vector;
}

}  // namespace semscene
