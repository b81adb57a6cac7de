// Uniform borders around a photo: a screenshot's bars, a scanner's bed, a frame.
#pragma once

#include "core/image/image.h"

namespace semscene {

// The rectangle inside the borders, to within a pixel or two; the whole image if it has none.
//
// A border has one color and ends at a sharp, straight edge. A band along only the top or only the
// bottom can be a sky or a snowfield, so it is a border only if `full_size`, the size before
// downsampling, has the shape of a phone's screen. An image without a border is usually told from
// its outermost rows and columns.
Rect FindContentRect(const Image& image, Size full_size);

// Moves each side of `estimate` that is not a side of `image` to the strongest edge within
// `max_shift` columns or rows.
Rect RefineContentRect(const Image& image, const Rect& estimate, Size max_shift);

}  // namespace semscene
