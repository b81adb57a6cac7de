// The paper's visual features: an HSV histogram and wavelet texture.
#pragma once

#include "core/encoder/encoder.h"

namespace semscene {

v1::Encoder ClassicEncoderSpec();

// The embedding has the features of the whole photo. One map has those of each 8 x 8 block, for
// finding concepts in a photo that comes without a mask.
Encoders ClassicEncoders(const v1::Encoder& spec, int count);

}  // namespace semscene
