#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "semscene/v1/model.pb.h"

namespace semscene {

// The values of the tensor called `name`. Throws if `spec` lacks it, or has it in another shape.
std::span<const float> TensorValues(const v1::Encoder& spec, std::string_view name,
                                    const std::vector<size_t>& shape);

}  // namespace semscene
