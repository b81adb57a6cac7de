#pragma once

#include <cstddef>
#include <span>

namespace semscene {

// Converts PQ or HLG signal values (ITU-R BT.2100) in place to linear light from 0 to 1.
//
// `transfer` is Cicp::kPq or Cicp::kHlg. Reference white, 203 cd/m² (ITU-R BT.2408), becomes 1 if
// the image has nothing brighter. Otherwise highlights are compressed so that its peak does.
void ToneMapToLinear(std::span<float> samples, size_t color_count, int transfer);

}  // namespace semscene
