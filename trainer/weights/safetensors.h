#pragma once

#include <string_view>
#include <vector>

#include "semscene/v1/model.pb.h"

namespace semscene {

// The f32 tensors of a safetensors file, in order of name. Throws if the file is damaged.
std::vector<v1::Tensor> ParseSafetensors(std::string_view bytes);

}  // namespace semscene
