#pragma once

#include "core/image/image.h"

namespace semscene {

// Whether `image` shows nothing: a flat color, a smooth gradient, noise, or a sum of those.
// A photo is usually told from 2% of its pixels.
bool IsBlankImage(const Image& image);

}  // namespace semscene
