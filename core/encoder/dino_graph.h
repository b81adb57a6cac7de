#pragma once

#include "core/encoder/network.h"

namespace semscene {

// DINOv2-small (Oquab et al., 2023). The maps are the patches after blocks 4, 8 and 12, and the
// embedding is the class token.
NetworkGraph DinoGraph(const v1::Encoder& spec);

}  // namespace semscene
