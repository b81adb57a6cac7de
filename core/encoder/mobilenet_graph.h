#pragma once

#include "core/encoder/network.h"

namespace semscene {

enum class MobileNetOutputs {
  kFeatures,    // The maps at strides 8, 16 and 32.
  kEveryLayer,  // For measuring ranges.
};

// In int8 if `spec` has ranges, and in f32 if not.
NetworkGraph MobileNetGraph(const v1::Encoder& spec, MobileNetOutputs outputs);

}  // namespace semscene
