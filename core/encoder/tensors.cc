#include "core/encoder/tensors.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/error.h"

namespace semscene {

std::span<const float> TensorValues(const v1::Encoder& spec, std::string_view name,
                                    const std::vector<size_t>& shape) {
  const auto tensor = std::ranges::find(spec.weights(), name, &v1::Tensor::name);
  const size_t size = std::reduce(shape.begin(), shape.end(), size_t{1}, std::multiplies());
  if (tensor == spec.weights().end() || std::cmp_not_equal(tensor->values_size(), size) ||
      !std::ranges::equal(tensor->shape(), shape, std::cmp_equal<int64_t, size_t>)) {
    throw InvalidInput("the encoder's weights have no tensor {} of shape [{}]", name,
                       fmt::join(shape, ", "));
  }
  return {tensor->values().data(), size};
}

}  // namespace semscene
