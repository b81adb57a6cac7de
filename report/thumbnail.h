// Photos made small enough to show.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/progress.h"
#include "core/image/image.h"

namespace semscene {

// The largest size of the same shape that fits in `box`.
Size Fitted(Size size, Size box);

// Stretches `image` to `size`, averaging where it shrinks.
Image Scaled(const Image& image, Size size);

// An image file, upright and in its own shape, reduced if it does not fit in `box`. Throws like
// DecodeImage().
Image Thumbnail(std::string_view bytes, Size box);

// For each file, a small JPEG as a data: URI, or "" if it can no longer be read.
std::vector<std::string> ThumbnailUris(std::span<const std::filesystem::path> paths, int threads,
                                       const Progress& progress);

}  // namespace semscene
